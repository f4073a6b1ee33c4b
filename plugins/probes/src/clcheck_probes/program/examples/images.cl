/*!
[config]
name: Images and samplers
need_image_support: true

[test]
name: repeat addressing
kernel_name: sample
global_size: 3 0 0
arg_in:  1 image float4 1 2 3 4  5 6 7 8 \
           image_type 2d image_width 2 image_height 1 \
           image_channel_order RGBA image_channel_data_type FLOAT
arg_in:  2 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
arg_in:  3 buffer float2[3] 0.25 0.5  1.25 0.5  -0.25 0.5
arg_out: 0 buffer float4[3] 1 2 3 4   1 2 3 4   5 6 7 8

[test]
name: write
kernel_name: paint
dimensions:  2
global_size: 3 2 0
arg_out: 0 image uchar4 0 0 7 255  1 0 7 255  2 0 7 255 \
                        0 1 7 255  1 1 7 255  2 1 7 255 \
           image_type 2d image_width 3 image_height 2 \
           image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
!*/

kernel void sample(global float4 *out, read_only image2d_t image, sampler_t sampler,
                   global const float2 *at) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]);
}

kernel void paint(write_only image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(image, at, (uint4)(at.x, at.y, 7, 255));
}
