// Program-scope variables. `change` runs as one work-item; `look` as four, with an output each.
#ifdef zeroed
int number;
global struct { char c; float3 v; short rest[5]; } record;
global int *global pointer;
kernel void change() { number += 1; record.v.z += 2; record.rest[4] += 3; pointer = &number; }
#define SEEN number, record.v.z + record.c, record.rest[4], pointer != 0
#endif

#ifdef initialized
int number = 5;
uchar3 bytes[2] = {(uchar3)(1, 2, 3), (uchar3)(4, 5, 6)};
volatile short flag = -7;
bool truth = true;
kernel void change() { number *= 2; bytes[1] += bytes[0]; flag++; truth = !truth; }
#define SEEN number, bytes[1].z, flag, truth
#endif

#ifdef addresses
int numbers[4] = {10, 20, 30, 40};
constant int fixed = 9;
global int *at = numbers + 1;
int *anywhere = &numbers[3];
global int *constant first = numbers;
constant int *to_fixed = &fixed;
kernel void change() { at++; anywhere--; *first += 1; }
#define SEEN *at, *anywhere, numbers[0], *to_fixed
#endif

#ifdef statics
int one(int step) { static int count = 3; return count += step; }
int other(int step) { static int count; return count += step; }
static int seen[4];
kernel void change() {
    static int calls = 100;
    seen[0] = one(1), seen[1] = other(10), seen[2] = one(1), seen[3] = ++calls;
}
#define SEEN seen[0], seen[1], seen[2], seen[3]
#endif

kernel void look(global int *out) {
    int values[4] = {SEEN};
    out[get_global_id(0)] = values[get_global_id(0)];
}
