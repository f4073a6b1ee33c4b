"""A multisample texture, which is kept as an array of its samples."""

from dataclasses import dataclass

from clcheck import Array
from clcheck_soft_sharing.drawing import copying
from clcheck_soft_sharing.formats import Format
from clcheck_soft_sharing.reading import attached, bound
from clcheck_soft_sharing.stores import Store, temporary_store

STRIDE = 8  # sample s of layer n is the slice n * STRIDE + s; so it is also the most samples


@dataclass(frozen=True, kw_only=True)
class MultisampleStore(Store):
    """`size` and `cl_type` are the array's. Only a shader can read samples, and nothing writes."""

    format: Format
    samples: int
    layers: int  # 0 if the texture is no array

    def read(self, data: Array) -> None:
        width, height, count = self.size
        with (
            temporary_store(self.format, (width, height)) as plain,
            copying(self.format, "2DMSArray" if self.layers else "2DMS") as draw,
            bound("Texture", self.target, self.name),
        ):
            for index, slice in enumerate(data.reshape(count, -1)):
                layer, sample = divmod(index, STRIDE)
                if sample < self.samples:
                    with attached(plain.name, self.format.attachment):
                        draw(plain.size, layer, sample)
                    plain.read(slice)

    def write(self, data: Array) -> None:
        pass
