// The same step as in step.cl, one fragment for each element.

uniform uint key;

#if defined(BUFFER)
out uvec4 colour;
layout(std430, binding = 0) readonly buffer Source { uvec4 source[]; };
layout(std430, binding = 1) writeonly buffer Sink { uvec4 sink[]; };
#elif defined(IMAGE)
out vec4 colour;
uniform sampler2D source;
#else
out uvec4 colour;
uniform usampler2D source;
#endif

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    int at = place.y * SIDE + place.x;
    int late = delay(at);
#if defined(BUFFER)
    colour = source[at + late] * 3u + key;
    sink[at] = colour;
#elif defined(IMAGE)
    uvec4 codes = uvec4(texelFetch(source, place + late, 0) * 255.0 + 0.5);
    colour = vec4((codes * 3u + key) & 255u) / 255.0;
#else
    colour = texelFetch(source, place + late, 0) * 3u + key;
#endif
}
