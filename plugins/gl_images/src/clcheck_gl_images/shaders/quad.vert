// A quad as a strip of four vertices, with no attributes.

uniform vec2 extent;  // its half-width and half-height, in clip space
uniform vec3 plane;   // z = plane.x * x + plane.y * y + plane.z

void main()
{
    vec2 corner = extent * (2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0);
    gl_Position = vec4(corner, dot(plane, vec3(corner, 1)), 1);
}
