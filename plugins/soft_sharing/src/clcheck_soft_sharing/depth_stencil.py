"""Makes a float depth image look like the depth-stencil image that it stands for."""

from functools import partial
from typing import Any

import numpy as np

from clcheck import CL, Entry, memory_at
from clcheck_soft_sharing.answers import answer, require, store
from clcheck_soft_sharing.formats import FLOAT_DEPTH, Format
from clcheck_soft_sharing.layer import Layer
from clcheck_soft_sharing.objects import supported_formats

_FORMATS = [(CL.DEPTH_STENCIL, CL.UNORM_INT24), (CL.DEPTH_STENCIL, CL.FLOAT)]
# The commands that refuse such an image, and which of their arguments are images.
_REFUSING = {
    "clEnqueueReadImage": [1],
    "clEnqueueWriteImage": [1],
    "clEnqueueCopyImage": [1, 2],
    "clEnqueueCopyImageToBuffer": [1],
    "clEnqueueCopyBufferToImage": [2],
    "clEnqueueMapImage": [1],
    "clEnqueueFillImage": [1],
}


def install(layer: Layer) -> None:
    """Wrap the image queries and commands."""

    def stands_for(image: int) -> Format | None:
        shared = layer.objects.records.get(image)
        format = shared.store.format if shared else None
        return format if format and format.has_stencil else None

    def refuse(images: list[int], inner: Entry, *arguments: int) -> Any:
        require(not any(stands_for(arguments[at]) for at in images), CL.INVALID_OPERATION)
        return inner(*arguments)

    for function, images in _REFUSING.items():
        layer.wraps(function)(partial(refuse, images))

    @layer.wraps("clGetImageInfo")
    def image_info(inner: Entry, image: int, name: int, *out: int) -> Any:
        if format := stands_for(image):
            if name == CL.IMAGE_FORMAT:
                return answer(np.array([format.order, format.channel_type], np.uint32), *out)
            if name == CL.IMAGE_ELEMENT_SIZE:
                return answer(np.uintp(format.size), *out)
            if name in (CL.IMAGE_ROW_PITCH, CL.IMAGE_SLICE_PITCH):
                pitch = layer.call.info("clGetImageInfo", image, name).number
                return answer(np.uintp(pitch * format.size // format.kept_size), *out)
        return inner(image, name, *out)

    @layer.wraps("clGetSupportedImageFormats")
    def list_formats(
        inner: Entry, context: int, flags: int, kind: int, room: int, into: int, count: int
    ) -> Any:
        code = inner(context, flags, kind, room, into, count)
        if code == CL.SUCCESS and context in layer.contexts:
            listed = supported_formats(layer, context, flags, kind)
            if FLOAT_DEPTH in listed:
                listed = list(dict.fromkeys(listed + _FORMATS))
                store(count, np.uint32(len(listed)))
                if into:
                    words = np.ravel(listed[:room])
                    memory_at(into, np.uint32, words.size)[:] = words
        return code
