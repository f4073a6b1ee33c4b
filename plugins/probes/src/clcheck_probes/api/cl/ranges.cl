#define PLACE(axis) (get_global_id(axis) - get_global_offset(axis))

#define RECORD(axis)                                \
    do {                                            \
        record[2 + axis] = get_global_id(axis);     \
        record[5 + axis] = get_global_size(axis);   \
        record[8 + axis] = get_global_offset(axis); \
        record[11 + axis] = get_local_id(axis);     \
        record[14 + axis] = get_local_size(axis);   \
        record[17 + axis] = get_group_id(axis);     \
        record[20 + axis] = get_num_groups(axis);   \
    } while (0)

// Each work-item counts its visit and writes down where it is. `room` is the number of records.
#ifdef REQUIRED
__attribute__((reqd_work_group_size(REQUIRED)))
#endif
kernel void locate(global uint *records, uint room) {
    size_t item = (PLACE(2) * get_global_size(1) + PLACE(1)) * get_global_size(0) + PLACE(0);
    global uint *record = records + 23 * min(item, (size_t)room - 1);
    atomic_inc(record);
    record[1] = get_work_dim();
#ifdef IN_A_LOOP
    for (uint axis = 0; axis < 3; axis++)
        RECORD(axis);
#else
    RECORD(0);
    RECORD(1);
    RECORD(2);
#endif
}
