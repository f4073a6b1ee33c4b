#ifdef HEADER
#include "offset.h"
#endif

#ifndef ANSWER
#define ANSWER 42
#endif

// A build checks a macro with -D REQUIRE=condition, which spares it a launch.
#ifdef REQUIRE
#if !(REQUIRE)
#error "the required condition is false"
#endif
#endif

kernel void answer(global int *out) {
    *out = ANSWER;
}
