"""A result's files as the page holds them: pictures and programs within it, and a link to each."""

import base64
import os
import struct
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from clcheck.results.result import clip
from clcheck.results.run import Run

_PNG_HEAD = struct.Struct(">12x4sII")  # the first chunk's name, the width and the height
_LEGEND = b"tEXtDescription\0"
_LONGEST_LEGEND = 500
_LONGEST_PROGRAM = 40_000
_SMALLEST_PICTURE = 128  # pixels on the longer side
_THINNEST_PICTURE = 16


class Picture(NamedTuple):
    """Its width and height are whole multiples of the file's, so that no pixel is dropped."""

    address: str
    width: int
    height: int
    legend: str


class Attachment(NamedTuple):
    """A result's file."""

    name: str
    link: str  # from the page to the file in the run's folder
    picture: Picture | None = None
    program: str = ""
    is_left_out: bool = False  # for lack of room


class Attachments:
    """Pictures and programs each have room of their own, so that neither crowds out a log."""

    def __init__(self, run: Run, home: Path, for_pictures: int, for_programs: int) -> None:
        self._run = run
        self._folder = Path(os.path.relpath(run.folder, home))
        self._room = {".png": for_pictures, ".cl": for_programs}

    def of(self, names: tuple[str, ...]) -> list[Attachment]:
        """One result's. It gets all of its pictures or none: they are there to be compared."""
        has_room = {suffix: room > 0 for suffix, room in self._room.items()}
        return [self._one(name, has_room) for name in names]

    def _one(self, name: str, has_room: dict[str, bool]) -> Attachment:
        path = Path(name)
        linked = Attachment(path.name, quote(os.fsencode(self._folder / name)))
        if path.suffix not in has_room:
            return linked
        if not has_room[path.suffix]:
            return linked._replace(is_left_out=True)
        data = self._run.attachment(name) or b""
        if path.suffix == ".cl":
            program = clip(data.decode(errors="backslashreplace"), _LONGEST_PROGRAM)
            self._room[".cl"] -= len(program)
            return linked._replace(program=program)
        if len(data) > max(self._room[".png"] // 4, 1 << 18):
            return linked._replace(is_left_out=True)
        self._room[".png"] -= len(data) * 4 // 3
        return linked._replace(picture=_picture(data))


def _picture(data: bytes) -> Picture | None:
    chunk, *sides = _PNG_HEAD.unpack_from(data.ljust(_PNG_HEAD.size))
    if chunk != b"IHDR" or not all(sides):
        return None
    zoom = -(-_SMALLEST_PICTURE // max(sides))
    width, height = (side * max(zoom, -(-_THINNEST_PICTURE // side)) for side in sides)
    before, _, after = data.partition(_LEGEND)
    length = int.from_bytes(before[-4:]) - len(_LEGEND) + 4  # a chunk's name does not count
    legend = after[: min(length, _LONGEST_LEGEND)].decode("latin-1")
    return Picture(
        f"data:image/png;base64,{base64.b64encode(data).decode()}", width, height, legend
    )
