layout(location = 0) in vec4 corner;
layout(location = 1) in vec4 colour;
uniform vec2 size;
flat out vec4 paint;
flat out int vertex;

void main() {
    gl_Position = vec4(2.0 * corner.xy / size - 1.0, corner.zw);
    paint = colour;
    vertex = gl_VertexID;
}
