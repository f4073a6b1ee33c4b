#version 330 core
// A quad as a strip of four vertices, with no attributes.

uniform vec2 extent = vec2(1);  // its half-width and half-height, in clip space
uniform vec3 plane = vec3(0);   // z = plane.x * x + plane.y * y + plane.z

void main()
{
    vec2 corner = extent * (2 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1);
    gl_Position = vec4(corner, dot(plane, vec3(corner, 1)), 1);
}
