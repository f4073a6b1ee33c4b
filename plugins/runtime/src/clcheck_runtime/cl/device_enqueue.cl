/* Each kernel steps its values with the digits 1, 2 and so on, if its children run in order.
   `codes` gathers what the enqueues returned. */

#define ITEMS 16
#define ALL ndrange_1D(ITEMS, 1)
#define LATER CLK_ENQUEUE_FLAGS_WAIT_KERNEL
#define NOW CLK_ENQUEUE_FLAGS_NO_WAIT
#define ARGUMENTS global uint *values, global int *codes, queue_t queue

void step_on(global uint *values, uint digit)
{
    size_t i = get_global_id(0);
    values[i] = 3 * values[i] + digit;
}

/* The parent's first step comes after the enqueue. */
kernel void after_the_kernel(ARGUMENTS)
{
    if (get_global_id(0) == 0)
        *codes |= enqueue_kernel(queue, LATER, ALL, ^{ step_on(values, 2); });
    step_on(values, 1);
}

/* In work-groups of one: each child takes its own parent's value. */
kernel void after_the_work_group(ARGUMENTS)
{
    ndrange_t mine = ndrange_1D(get_global_id(0), 1, 1);
    atomic_or(codes, enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, mine, ^{ step_on(values, 2); }));
    step_on(values, 1);
}

kernel void default_queue(ARGUMENTS)
{
    *codes |= enqueue_kernel(get_default_queue(), NOW, ALL, ^{ step_on(values, 1); });
}

kernel void captured(ARGUMENTS)
{
    struct { uchar small; uint4 vector; } digits = {1, (uint4)(0, 0, 2, 0)};
    ushort third = 3;
    void (^block)(void) = ^{
        step_on(values, digits.small);
        step_on(values, digits.vector.z);
        step_on(values, third);
    };
    third = 9;
    *codes |= enqueue_kernel(queue, NOW, ALL, block);
}

kernel void local_memory(ARGUMENTS)
{
    void (^block)(local void *, local void *) = ^(local void *first, local void *second) {
        local uint *one = first, *other = second;
        for (uint i = 0; i < 8; i++) {
            one[i] = 1;
            other[i] = 2;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        step_on(values, one[get_group_id(0) % 8]);
        step_on(values, other[get_group_id(0) % 8]);
    };
    *codes |= enqueue_kernel(queue, NOW, ALL, block, 32u, 32u);
}

kernel void events(ARGUMENTS)
{
    clk_event_t last, next;
    *codes |= enqueue_kernel(queue, NOW, ALL, 0, NULL, &last, ^{ step_on(values, 1); });
    for (uint digit = 2; digit <= 8; digit++) {
        *codes |= enqueue_kernel(queue, NOW, ALL, 1, &last, &next, ^{ step_on(values, digit); });
        release_event(last);
        last = next;
    }
    release_event(last);
}

/* The second step is enqueued first, behind a user event that the first step's follower sets. */
kernel void user_event_and_marker(ARGUMENTS)
{
    clk_event_t gate = create_user_event(), marker, first;
    *codes |= !is_valid_event(gate);
    *codes |= enqueue_marker(queue, 1, &gate, &marker);
    *codes |= enqueue_kernel(queue, NOW, ALL, 1, &marker, NULL, ^{ step_on(values, 2); });
    *codes |= enqueue_kernel(queue, NOW, ALL, 0, NULL, &first, ^{ step_on(values, 1); });
    *codes |= enqueue_kernel(queue, NOW, ndrange_1D(1), 1, &first, NULL, ^{
        set_user_event_status(gate, CL_COMPLETE);
        release_event(gate);
    });
    release_event(marker);
    release_event(first);
}

kernel void grandchildren(ARGUMENTS)
{
    *codes |= enqueue_kernel(queue, LATER, ALL, ^{
        step_on(values, 1);
        if (get_global_id(0) == 0)
            *codes |= enqueue_kernel(get_default_queue(), LATER, ALL, ^{
                step_on(values, 2);
                if (get_global_id(0) == 0)
                    *codes |= enqueue_kernel(get_default_queue(), LATER, ALL, ^{ step_on(values, 3); });
            });
    });
}

/* A range of 4 by 2 by 2, at an offset. A wrong size or dimension gives a wrong digit. */
kernel void three_dimensions(ARGUMENTS)
{
    const size_t offset[3] = {5, 6, 7}, size[3] = {4, 2, 2}, group[3] = {1, 1, 1};
    *codes |= enqueue_kernel(queue, NOW, ndrange_3D(offset, size, group), ^{
        size_t i = get_global_id(0) - 5 + 4 * (get_global_id(1) - 6) + 8 * (get_global_id(2) - 7);
        if (i < ITEMS)
            values[i] = 3 * values[i] + (get_work_dim() == 3 && get_global_size(1) == 2);
    });
}

/* A child may have as large a work-group as the query says. */
kernel void largest_group(ARGUMENTS)
{
    void (^block)(void) = ^{
        for (size_t i = get_global_id(0); i < ITEMS; i += get_local_size(0))
            values[i] = 3 * values[i] + 1;
    };
    size_t most = min(get_kernel_work_group_size(block), (uint)WIDEST);
    *codes |= !get_kernel_preferred_work_group_size_multiple(block);
    *codes |= enqueue_kernel(queue, NOW, ndrange_1D(most, most), block);
}
