#include "offset.h"

int helper(int value);

kernel void answer(global int *out) {
    *out = helper(7) + OFFSET;
}
