// Each form has operands of its own, so no product is shared: a shared one is seldom fused.
#define FORM(number, type, statements) {                     \
    size_t at = number * get_global_size(0) + get_global_id(0); \
    type a = ((global const type *)(all_a + 4 * at))[0];     \
    type b = ((global const type *)(all_b + 4 * at))[0];     \
    type c = ((global const type *)(all_c + 4 * at))[0], r;  \
    statements;                                              \
    ((global type *)(out + 4 * at))[0] = r; }
#define FORMS $forms
#define PARAMETERS \
    global $type *out, global const $type *all_a, global const $type *all_b, global const $type *all_c

kernel void allowed(PARAMETERS) {
    FORMS
}

kernel void block(PARAMETERS) {
    #pragma OPENCL FP_CONTRACT OFF
    FORMS
}

kernel void nested(PARAMETERS) {
    #pragma OPENCL FP_CONTRACT ON
    if (get_work_dim() == 1) {
        #pragma OPENCL FP_CONTRACT OFF
        FORMS
    }
}

void callee(PARAMETERS) {
    _Pragma("OPENCL FP_CONTRACT OFF")
    FORMS
}

kernel void called(PARAMETERS) {
    callee(out, all_a, all_b, all_c);
}

#pragma OPENCL FP_CONTRACT OFF

kernel void file(PARAMETERS) {
    FORMS
}

kernel void restored(PARAMETERS) {
    {
        #pragma OPENCL FP_CONTRACT ON
    }
    FORMS
}
