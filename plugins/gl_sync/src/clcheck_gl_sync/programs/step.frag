// The same step as in step.cl, one fragment for each element.

uniform uint key;
out uvec4 colour;

#ifdef BUFFER
layout(std430, binding = 0) readonly buffer Source { uvec4 source[]; };
layout(std430, binding = 1) writeonly buffer Sink { uvec4 sink[]; };
#else
uniform usampler2D source;
#endif

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    int at = place.y * SIDE + place.x;
    int late = delay(at);
#ifdef BUFFER
    colour = source[at + late] * 3u + key;
    sink[at] = colour;
#else
    colour = texelFetch(source, place + late, 0) * 3u + key;
#endif
}
