// Compiled twice. Each object has formats and strings of its own, which linking must keep apart.
void other(int value);

#ifdef OTHER
void other(int value) {
    printf("other %s %d;", "two", value);
}
#else
kernel void print(int value) {
    printf("<<<\n");
    printf("%d first %s;", value, "one");
    other(value + 1);
    printf("\n>>>\n");
}
#endif
