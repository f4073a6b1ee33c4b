#version 330
flat in vec4 paint;
// What the slow draw before this one wrote. Reading it keeps a GPU from starting this draw, and
// fetching the vertices, before that one has ended.
uniform usampler2D slow;
uniform uint zero;
out vec4 colour;

void main() {
    colour = paint + float(texelFetch(slow, ivec2(0), 0).x & zero);
}
