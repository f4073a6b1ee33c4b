"""Catches what the driver writes to the process's standard output."""

import ctypes
import os
from collections.abc import Callable
from importlib.resources import files
from tempfile import TemporaryFile

from clcheck import Failure, Rig, Skip
from clcheck.kit.kernels import witness_printed

_STDOUT = 1
_BEGIN, _END = "<<<\n", "\n>>>\n"  # as in the kernels


def source(name: str) -> str:
    """The text of a kernel's file."""
    return (files(__package__) / name).read_text()


def output_of(action: Callable[[], object]) -> str:
    """All that reaches descriptor 1 meanwhile, with a character for each byte."""
    # A driver has done its part once the text is in the C library's stream.
    flush = ctypes.CDLL(None).fflush
    with TemporaryFile() as file:
        flush(None)
        original = os.dup(_STDOUT)
        os.dup2(file.fileno(), _STDOUT)
        try:
            action()
        finally:
            flush(None)
            os.dup2(original, _STDOUT)
            os.close(original)
        file.seek(0)
        return file.read().decode("latin-1")


def printed(rig: Rig, launch: Callable[[], object]) -> str:
    """The output of some launches, once the queue has finished."""
    output = _finished_output(rig, launch)
    if not output:
        require_stdout(rig)
    return output


def printed_between_marks(rig: Rig, kernel: int) -> str:
    """What one work-item prints between its two marks; a driver may print more of its own."""
    output = printed(rig, lambda: rig.cl.launch(kernel, 1, [1]))
    _, begins, rest = output.partition(_BEGIN)
    text, ends, _ = rest.rpartition(_END)
    if not (begins and ends):
        witness_printed(output, _END if begins else _BEGIN)
        message = f"expected text between {_BEGIN!r} and {_END!r}, got {output[:300]!r}"
        raise Failure(message, symptoms=["output is lost"])
    return text


def witness_between_marks(got: str, expected: str | None) -> None:
    """For `clcheck repro`: what `printed_between_marks` gave, and the right text if certain."""
    witness_printed(_BEGIN + got + _END, None if expected is None else _BEGIN + expected + _END)


def require_stdout(rig: Rig) -> None:
    """Skip if even the simplest kernel prints nothing here: the stream is the driver's choice."""
    kernel = rig.cl.kernel(rig.cl.build(source("hello.cl")), "hello")
    if not _finished_output(rig, lambda: rig.cl.launch(kernel, 1, [1])):
        raise Skip("needs a driver whose printf writes to the standard output")


def _finished_output(rig: Rig, launch: Callable[[], object]) -> str:
    def run() -> None:
        launch()
        rig.cl.finish()

    return output_of(run)
