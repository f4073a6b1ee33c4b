kernel void hello(void) {
    printf("hello\n");
}
