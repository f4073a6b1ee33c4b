#ifdef cl_khr_depth_images
#pragma OPENCL EXTENSION cl_khr_depth_images : enable
#endif

// TYPE is a type of image.
kernel void take_image(read_only TYPE image) {}
