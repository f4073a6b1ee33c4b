flat in vec4 paint;
flat in int vertex;
layout(std430, binding = 0) readonly buffer Colours { vec4 colours[]; };
out vec4 colour;

// Vertices are fetched when a draw begins. Half of the colour is fetched again at its end, so
// that GL is reading the buffer for as long as it is busy.
void main() {
    colour = 0.5 * paint + 0.5 * colours[vertex + delay(vertex)];
}
