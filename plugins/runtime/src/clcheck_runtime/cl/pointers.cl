typedef struct Node {
    global struct Node *next;
    uintptr_t value;
} Node;

kernel void address_of(global uintptr_t *out, global uchar *pointer)
{
    *out = (uintptr_t)pointer;
}

kernel void copy_constant(global uint *out, constant uint *values)
{
    out[get_global_id(0)] = values[get_global_id(0)];
}

/* Each node gets the sum of the values up to it. */
kernel void walk(global Node *node)
{
    for (uintptr_t sum = 0; node; node = node->next)
        node->value = sum += node->value;
}

kernel void link_up(global Node *nodes, global const uint *successors)
{
    size_t i = get_global_id(0);
    nodes[i].next = nodes + successors[i];
}

kernel void step_every_other(global uint *values)
{
    size_t i = 2 * get_global_id(0);
    values[i] = 3 * values[i] + 1;
}
