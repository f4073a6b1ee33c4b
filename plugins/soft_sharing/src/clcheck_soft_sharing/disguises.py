"""Makes an image that stands in for another look like it: in its format, or as multisample."""

from functools import partial
from typing import Any

import numpy as np

from clcheck import CL, Entry, memory_at
from clcheck_soft_sharing.answers import answer, require, store
from clcheck_soft_sharing.keeping import DISGUISED, keeping_for
from clcheck_soft_sharing.layer import Layer, SharedObject
from clcheck_soft_sharing.multisample import MultisampleStore
from clcheck_soft_sharing.objects import depth_order, supported_formats

# The host commands, and which of their arguments are images.
_HOST_COMMANDS = {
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
    records = layer.objects.records

    def is_opaque(image: int) -> bool:
        shared = records.get(image)
        return bool(shared and (shared.conversion or isinstance(shared.store, MultisampleStore)))

    def refuse(images: list[int], inner: Entry, *arguments: int) -> Any:
        require(not any(is_opaque(arguments[at]) for at in images), CL.INVALID_OPERATION)
        return inner(*arguments)

    for function, images in _HOST_COMMANDS.items():
        layer.wraps(function)(partial(refuse, images))

    @layer.wraps("clGetImageInfo")
    def image_info(inner: Entry, image: int, name: int, *out: int) -> Any:
        shown = _image_answers(records[image]) if image in records else {}
        return answer(shown[name], *out) if name in shown else inner(image, name, *out)

    @layer.wraps("clGetMemObjectInfo")
    def memory_info(inner: Entry, memory: int, name: int, *out: int) -> Any:
        found = records[memory].store if memory in records else None
        if name == CL.MEM_FLAGS and found:
            own = layer.call.info("clGetMemObjectInfo", memory, name).number
            return answer(np.uint64(own | records[memory].host_flags), *out)
        if name == CL.MEM_TYPE and isinstance(found, MultisampleStore) and not found.layers:
            return answer(np.uint32(CL.MEM_OBJECT_IMAGE2D), *out)
        return inner(memory, name, *out)

    @layer.wraps("clGetSupportedImageFormats")
    def list_formats(
        inner: Entry, context: int, flags: int, kind: int, room: int, into: int, count: int
    ) -> Any:
        code = inner(context, flags, kind, room, into, count)
        if code == CL.SUCCESS and context in layer.contexts:
            own = supported_formats(layer, context, flags, kind)
            depth = depth_order(layer, context, kind)
            added = [each for each in DISGUISED if keeping_for(each, own, depth)]
            listed = list(dict.fromkeys(own + added))
            store(count, np.uint32(len(listed)))
            if into and listed:
                words = np.ravel(listed[:room])
                memory_at(into, np.uint32, words.size)[:] = words
        return code


def _image_answers(shared: SharedObject) -> dict[int, Any]:
    """Those that differ from the driver's."""
    found, answers = shared.store, dict[int, Any]()
    if found.format is None:
        return answers
    answers[CL.IMAGE_FORMAT] = np.array(found.format.cl, np.uint32)
    if shared.conversion or isinstance(found, MultisampleStore):
        row = found.size[0] * found.format.size
        rows = 1 if found.cl_type == CL.MEM_OBJECT_IMAGE1D_ARRAY else (*found.size, 0)[1]
        has_slices = len(found.size) == 3 or found.cl_type == CL.MEM_OBJECT_IMAGE1D_ARRAY
        answers[CL.IMAGE_ELEMENT_SIZE] = np.uintp(found.format.size)
        answers[CL.IMAGE_ROW_PITCH] = np.uintp(row)
        answers[CL.IMAGE_SLICE_PITCH] = np.uintp(row * rows * has_slices)
    if isinstance(found, MultisampleStore):
        answers[CL.IMAGE_NUM_SAMPLES] = np.uint32(found.samples)
        answers[CL.IMAGE_ARRAY_SIZE] = np.uintp(found.layers)
        if not found.layers:
            answers[CL.IMAGE_SLICE_PITCH] = np.uintp(0)
    return answers
