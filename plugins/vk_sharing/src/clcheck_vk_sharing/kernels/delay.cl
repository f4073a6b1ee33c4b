// Each turn needs the last, and the result is stored, so no compiler can shorten the loop.
kernel void delay(global uint *result, uint turns) {
    uint x = *result;
    for (uint turn = 0; turn < turns; turn++) x = (x ^ x >> 15) * 0x2c1b3c6du + turn;
    *result = x;
}
