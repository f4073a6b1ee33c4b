/*!
# With no [test], the file only has to build.
[config]
name: Macros from the build options
build_options: -D FLAG -D ANSWER=42
kernel_name: answer
!*/

#if FLAG != 1 || ANSWER != 42
#error "-D did not define its macro"
#endif

kernel void answer(global int *out) {
    *out = ANSWER;
}
