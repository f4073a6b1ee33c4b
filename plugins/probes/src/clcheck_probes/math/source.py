"""The OpenCL C that applies a function."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from string import Template

from .function import Function
from .scalars import Scalar

EXTENSIONS = {"double": "cl_khr_fp64", "half": "cl_khr_fp16"}


def program(function: Function, scalars: Iterable[Scalar], widths: Sequence[int]) -> str:
    """A program with the kernel `apply_<type>` for each of the types."""
    return "\n".join([file("prelude.cl"), *(_kernel(function, s, widths) for s in scalars)])


@cache
def file(name: str) -> str:
    return (files(__package__) / name).read_text()


def _kernel(function: Function, scalar: Scalar, widths: Sequence[int]) -> str:
    inputs = dict(zip("abcd", function.parameters(scalar), strict=False))
    outputs = dict(zip("rs", function.results(scalar), strict=False))
    declarations = [
        f"{kind.name} {name} = all_{name}[i];"
        if uniform
        else f"VECTOR({kind.name}, N) {name} = LOAD(N, all_{name} + i);"
        for name, (kind, uniform) in inputs.items()
    ] + [f"VECTOR({kind.name}, N) {name};" for name, kind in outputs.items()]
    parameters = [f"global const {kind.name} *all_{name}" for name, (kind, _) in inputs.items()]
    parameters += [f"global {kind.name} *all_{name}" for name, kind in outputs.items()]
    arguments = ", ".join([*inputs, "&s"] if "s" in outputs else inputs)
    extension = EXTENSIONS.get(scalar.name)
    pragma = f"#pragma OPENCL EXTENSION {extension} : enable\n" if extension else ""
    return pragma + Template(file("apply.cl")).substitute(
        type=scalar.name,
        parameters=", ".join(parameters),
        declarations=" ".join(declarations),
        call=function.statement or f"r = {function.calls or function.name}({arguments})",
        stores=" ".join(f"STORE(N, {name}, all_{name} + plane + i);" for name in outputs),
        widths=" ".join(f"AT_WIDTH({width})" for width in widths),
    )
