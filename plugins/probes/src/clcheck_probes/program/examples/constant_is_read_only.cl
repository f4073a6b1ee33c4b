/*!
[config]
name: A write to constant memory does not compile
expect_build_fail: true
!*/

kernel void overwrite(constant int *table) {
    table[0] = 1;
}
