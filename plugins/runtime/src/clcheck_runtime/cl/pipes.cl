/* PACKET is a type. The first two take one work-item, and give each call's result. */

kernel void write_in_turn(write_only pipe PACKET out, global const PACKET *packets, global int *refused, uint count)
{
    for (uint i = 0; i < count; i++)
        refused[i] = write_pipe(out, packets + i) < 0;
}

kernel void read_in_turn(read_only pipe PACKET in, global PACKET *packets, global int *refused, uint count)
{
    for (uint i = 0; i < count; i++)
        refused[i] = read_pipe(in, packets + i) < 0;
}

kernel void measure(read_only pipe PACKET in, global uint *out)
{
    out[0] = get_pipe_num_packets(in);
    out[1] = get_pipe_max_packets(in);
}

#ifdef RESERVATIONS

kernel void write_plain(write_only pipe PACKET out, global const PACKET *packets)
{
    write_pipe(out, packets + get_global_id(0));
}

kernel void read_plain(read_only pipe PACKET in, global PACKET *packets)
{
    read_pipe(in, packets + get_global_id(0));
}

/* Who reserves COUNT packets, and which of them each work-item then has: FIRST to before END. */
#define RESERVING(name, verb, access, who, COUNT, FIRST, END, START)                     \
    kernel void verb##_##name(access pipe PACKET p, global PACKET *packets)              \
    {                                                                                    \
        reserve_id_t id = who##reserve_##verb##_pipe(p, COUNT);                          \
        if (is_valid_reserve_id(id)) {                                                   \
            for (uint i = FIRST; i < END; i++)                                           \
                verb##_pipe(p, id, i, packets + START + i);                              \
            who##commit_##verb##_pipe(p, id);                                            \
        }                                                                                \
    }
#define BOTH(name, who, COUNT, FIRST, END, START)                  \
    RESERVING(name, write, write_only, who, COUNT, FIRST, END, START) \
    RESERVING(name, read, read_only, who, COUNT, FIRST, END, START)

BOTH(work_item, , 8, 0, 8, 8 * get_global_id(0))
BOTH(work_group, work_group_, get_local_size(0), get_local_id(0), get_local_id(0) + 1,
     get_group_id(0) * get_local_size(0))

#ifdef SUB_GROUPS
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
/* In work-groups of one, whose only sub-group takes eight packets. */
BOTH(sub_group, sub_group_, 8, 0, 8, 8 * get_global_id(0))
#endif

#endif
