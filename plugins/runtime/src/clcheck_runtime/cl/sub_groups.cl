#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

kernel void tell(global uint *out)
{
    size_t me = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
    vstore3((uint3)(get_max_sub_group_size(), get_num_sub_groups(), get_sub_group_size()), me, out);
}
