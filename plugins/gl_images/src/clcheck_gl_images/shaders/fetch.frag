// Gives the bits of each texel's value, as a shader sees it. The host fills in each dollar name.

uniform $sampler source;
uniform int layer;  // or the face of a cube map, in GL's order
uniform int level;  // counted from the base level
out uvec4 bits;

#if $is_face
// A cube map cannot be fetched from, so it is sampled in the direction of the texel's centre.
vec3 direction()
{
    vec2 at = 2.0 * gl_FragCoord.xy / vec2(textureSize(source, level)) - 1.0;
    vec3 faces[6] = vec3[6](
        vec3(1.0, -at.y, -at.x), vec3(-1.0, -at.y, at.x),
        vec3(at.x, 1.0, at.y), vec3(at.x, -1.0, -at.y),
        vec3(at.x, -at.y, 1.0), vec3(-at.x, -at.y, -1.0));
    return faces[layer];
}
#endif

void main()
{
#if $is_face
    bits = $as_bits(textureLod(source, direction(), float(level)));
#else
    bits = $as_bits(texelFetch(source, ivec3(ivec2(gl_FragCoord.xy), layer).$axes, level));
#endif
}
