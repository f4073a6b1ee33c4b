"""The gl_images family: buffers, textures and renderbuffers shared with OpenGL."""

from clcheck import Family


def clcheck_families() -> list[Family]:
    # Imported late: the workers that only survey the devices need none of it.
    from clcheck_gl_images.cases import (
        buffers,
        depth,
        egl,
        egl_errors,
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

    topics = (matrix, mipmaps, large, buffers, depth, multisample, usage, host)
    return [topic.family for topic in (*topics, queries, lifetime, errors, egl, egl_errors)]
