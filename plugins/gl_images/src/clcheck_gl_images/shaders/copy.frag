// Copies a texture to the framebuffer, texel for texel. The host fills in each dollar name.

uniform $sampler source;
uniform int layer;
uniform int level_or_sample;
out $texel colour;

void main()
{
    $result = texelFetch(source, ivec3(gl_FragCoord.xy, layer).$axes, level_or_sample)$channel;
}
