uniform uint spins, zero;

// Returns 0 after `spins` idle turns. The compiler cannot know that, so an access whose index
// includes the result has to wait for the end of the loop.
int delay(int seed) {
    uint state = uint(seed);
    for (uint turn = 0u; turn < spins; turn++)
        state = (state * 1664525u + 1u) ^ (state >> 7);
    return int(state & zero);
}
