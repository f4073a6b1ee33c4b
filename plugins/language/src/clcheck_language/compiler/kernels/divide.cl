kernel void test(global const float *x, global const float *y, global float *quotient,
                 global float *inverse, global float *third, global float *root) {
    size_t i = get_global_id(0);
    quotient[i] = x[i] / y[i];
    inverse[i] = 1.0f / x[i];
    third[i] = x[i] / 3.0f;
    root[i] = sqrt(x[i]);
}
