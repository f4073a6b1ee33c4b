"""Picks the threads that matter out of gdb's backtraces, and writes them without addresses."""

import itertools
import os
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

_MOST_FRAMES = 40
_MOST_OTHER_THREADS = 3
_LONGEST_NAME = 200
_THREAD = re.compile(r"^Thread \d+ \(.*?(?:LWP|process) (\d+).*:$", re.MULTILINE)
_FRAME = re.compile(
    r"^#\d+ +(?:<signal handler called>|(0x\w+) in (.*?) \([^()]*\)(?: at (.*)| from .*)?)$",
    re.MULTILINE,
)
_PYTHON = re.compile(r"libpython|libffi|lib\w*openblas|.*\.cpython-|.*\.abi3\.so")
# Neither the driver nor its compiler.
_SYSTEM = re.compile(
    r"(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+(abi)?|[a-z]+san|OpenCL)|ld)[-.]|libclang_rt|\["
)
_HANDLER, _INTERPRETER, _GENERATED = "<signal handler>", "(Python)", "(generated code)"
_UNMAPPED, _IN_LIBC = "(no code)", "libc.so"


class NativeStack(NamedTuple):
    """As a result has them; or else why there is none."""

    text: str = ""
    frame: str = ""
    problem: str = ""


class _Frame(NamedTuple):
    name: str  # the function and its library, or the library and an offset
    source: str = ""
    is_drivers: bool = False


class _Mapping(NamedTuple):
    start: int
    end: int
    base: int  # where its file begins
    path: str
    is_code: bool


def native_stack(said: str, maps: str, hung: int | None, busy: Collection[int]) -> NativeStack:
    """From what gdb said, and from /proc/PID/maps.

    :param hung: for a hang, the thread that runs the case.
    :param busy: the threads that were not asleep.
    """
    mappings, (_, *parts) = list(_mappings(maps)), _THREAD.split(said)
    threads = {
        int(id): [_frame(found, mappings) for found in _FRAME.finditer(text)]
        for id, text in zip(parts[::2], parts[1::2], strict=True)
    }
    stack = _of_crash(threads) if hung is None else _of_hang(threads, hung, busy)
    if stack.text:
        return stack
    refusals = [line for line in said.splitlines() if "ptrace" in line]
    return NativeStack(problem=refusals[-1] if refusals else "it showed no such thread")


def _of_crash(threads: dict[int, list[_Frame]]) -> NativeStack:
    for mark in (_HANDLER, "exit in libc", "__GI_exit in libc"):
        for frames in threads.values():
            if marks := [n for n, frame in enumerate(frames) if frame.name.startswith(mark)]:
                # From the first signal on: a driver's own handler may have raised another.
                frames = frames[marks[-1] + (mark == _HANDLER) :]
                return NativeStack(_written(frames), next(iter(_drivers(frames)), ""))
    return NativeStack()


def _of_hang(threads: dict[int, list[_Frame]], hung: int, busy: Collection[int]) -> NativeStack:
    """What the case's thread waits for is in the others: a kernel that spins, or a lock's owner."""
    others = [id for id, frames in threads.items() if id != hung and _drivers(frames)]
    shown: dict[str, int] = {}
    for id in [hung, *([id for id in others if id in busy] or others * (hung not in busy))]:
        if threads.get(id) and len(shown) <= _MOST_OTHER_THREADS:
            shown.setdefault(_written(threads[id]), id)
    parts, frame = [], ""
    for text, id in shown.items():
        who = "The case's thread" if id == hung else "Another thread"
        parts.append(f"{who}, {'running' if id in busy else 'waiting'}:\n{text}")
    if names := _drivers(threads.get(hung, [])):
        # Where a running thread is stopped is chance, but not where it entered the driver.
        frame = names[-1] if hung in busy else names[0]
    return NativeStack("\n".join(parts), frame)


def _drivers(frames: list[_Frame]) -> list[str]:
    return [frame.name for frame in frames if frame.is_drivers]


def _written(frames: list[_Frame]) -> str:
    """Python's frames are one line, and so are a frame that recurs and a call into libc."""
    frames = [
        frame
        for frame, caller in zip(frames, [*frames[1:], _Frame("")], strict=True)
        if not (_IN_LIBC in frame.name and _IN_LIBC in caller.name)
    ]
    while (
        frames[1:] and not frames[-1].is_drivers and _INTERPRETER in (f.name for f in frames[:-1])
    ):
        frames = frames[:-1]  # how the interpreter was started
    lines = []
    for frame, same in itertools.groupby(frames):
        count = len(list(same))
        times = f" ({count} times)" if count > 1 and frame.name != _INTERPRETER else ""
        lines.append(f"{frame.name}{f' at {frame.source}' if frame.source else ''}{times}")
    numbered = [f"#{number:<2} {line}" for number, line in enumerate(lines)]
    if len(numbered) > _MOST_FRAMES:
        numbered[_MOST_FRAMES * 3 // 4 : -_MOST_FRAMES // 4] = ["..."]
    return "\n".join(numbered)


def _frame(found: re.Match[str], mappings: list[_Mapping]) -> _Frame:
    if not found[1]:
        return _Frame(_HANDLER)
    address, function, source = int(found[1], 16), found[2][:_LONGEST_NAME], found[3] or ""
    mapping = next((each for each in mappings if each.start <= address < each.end), None)
    if mapping is None or not mapping.is_code:  # a wild jump, or gdb has lost its way
        return _Frame(_UNMAPPED)
    library = Path(mapping.path.removesuffix(" (deleted)")).name
    if mapping.path == os.path.realpath(sys.executable) or _PYTHON.match(library):
        return _Frame(_INTERPRETER)
    if not library or library.startswith("memfd:"):
        name = _GENERATED if function == "??" else f"{function} in {_GENERATED}"
    elif function == "??":
        name = f"{library}+{address - mapping.base:#x}"
    else:
        name = f"{function} in {library}"
    return _Frame(name, source, not _SYSTEM.match(library))


def _mappings(maps: str) -> Iterator[_Mapping]:
    bases: dict[str, int] = {}
    for line in maps.splitlines():
        span, modes, offset, _, _, *rest = line.split(maxsplit=5)
        start, end = (int(each, 16) for each in span.split("-"))
        path = rest[0] if rest else ""
        if not int(offset, 16) or path not in bases:
            bases[path] = start
        yield _Mapping(start, end, bases[path], path, "x" in modes)
