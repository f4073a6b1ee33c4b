// Copies one layer of a texture; `which` is its sample, or its level.
// The host defines SAMPLER, TEXEL, LAYERED and DEPTH.
precision highp float;
precision highp int;

uniform highp SAMPLER source;
uniform int layer, which;
out TEXEL colour;

void main()
{
#if LAYERED
    colour = texelFetch(source, ivec3(gl_FragCoord.xy, layer), which);
#else
    colour = texelFetch(source, ivec2(gl_FragCoord.xy), which);
#endif
#if DEPTH
    gl_FragDepth = colour.r;
#endif
}
