// Needs OpenCL C 2.0, or 3.0 with __opencl_c_read_write_images.
kernel void invert(read_write image2d_t image)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(image, at, ~read_imageui(image, at));
}
