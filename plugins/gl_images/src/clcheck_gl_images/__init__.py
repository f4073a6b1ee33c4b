"""The gl_images family: buffers, textures and renderbuffers shared with OpenGL."""

from clcheck import Family
from clcheck_gl_images.cases import (
    buffers,
    depth,
    errors,
    host,
    large,
    lifetime,
    matrix,
    mipmaps,
    multisample,
    queries,
    usage,
)


def clcheck_families() -> list[Family]:
    topics = (matrix, mipmaps, large, buffers, depth, multisample)
    return [topic.family for topic in (*topics, usage, host, queries, lifetime, errors)]
