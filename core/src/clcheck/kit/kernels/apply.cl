// One function in one type, at each vector width. Every width gets the same arguments and writes
// a plane of results of its own. source.py fills in the blanks; prelude.cl has the macros.
#define T ${type}
#define AT_WIDTH(N)                                       \
    for (size_t i = first; i < first + run; i += N) {     \
        ${declarations}                                   \
        ${call};                                          \
        ${stores}                                         \
    }                                                     \
    plane += get_global_size(0) * run;

kernel void ${name}(${parameters}, uint run)
{
    const size_t first = get_global_id(0) * run;
    size_t plane = 0;
    ${widths}
}
#undef AT_WIDTH
#undef T
