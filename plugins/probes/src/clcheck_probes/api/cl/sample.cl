kernel void sample(global float4 *colours, read_only image2d_t image, sampler_t sampler,
                   global const float2 *places) {
    colours[get_global_id(0)] = read_imagef(image, sampler, places[get_global_id(0)]);
}
