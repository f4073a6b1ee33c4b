// One work-item for each column of a stripe: two triangles, in pixels, and their colour.
kernel void stripe(global float4 *corners, global float4 *colours, int bottom, int top, int number) {
    const int right[6] = {0, 1, 0, 0, 1, 1}, upper[6] = {0, 0, 1, 1, 0, 1};
    int column = get_global_id(0);
    for (int vertex = 0; vertex < 6; vertex++) {
        int at = 6 * column + vertex;
        corners[at] = (float4)(column + right[vertex], upper[vertex] ? top : bottom, 0, 1);
        colours[at] = (float4)(1 << number, column + 1, (number + 1) * (column % 7 + 1), 1);
    }
}
