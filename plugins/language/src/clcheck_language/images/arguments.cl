// Images and samplers reach the built-ins through functions. Each sampler that the host gives
// finds another texel at this place, which is one and a half texels left of the image.
#define X -0.375f

uint4 read_1d(read_only image1d_t image, sampler_t sampler) {
    return read_imageui(image, sampler, X);
}

uint4 read_1d_array(read_only image1d_array_t image, sampler_t sampler) {
    return read_imageui(image, sampler, (float2)(X, 0.0f));
}

uint4 read_2d(read_only image2d_t image, sampler_t sampler) {
    return read_imageui(image, sampler, (float2)(X, 0.5f));
}

uint4 read_2d_array(read_only image2d_array_t image, sampler_t sampler) {
    return read_imageui(image, sampler, (float4)(X, 0.5f, 0.0f, 0.0f));
}

void write_2d(write_only image2d_t image, uint4 colour) {
    write_imageui(image, (int2)(0), colour);
}

kernel void test(global uint4 *colours, $parameters) {
    $statements
}
