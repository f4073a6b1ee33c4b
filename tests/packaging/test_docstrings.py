"""Every hook and public function says what it does, and what each parameter is."""

import inspect
from importlib import import_module

import pytest

KIT = ("errors", "images", "kernels", "numerics", "races", "types")
MODULES = ["clcheck", "clcheck.hookspecs", "clcheck.testing", *(f"clcheck.kit.{m}" for m in KIT)]


def functions(name, thing):
    """With the public methods of a class, inherited ones too."""
    if inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith("clcheck")]
        for key in {key for base in ours for key in vars(base) if not key.startswith("_")}:
            # The entry points are the specification's to describe.
            if not inspect.isclass(member := getattr(thing, key)) and not key[2:3].isupper():
                yield from functions(f"{name}.{key}", member)
    elif callable(thing) and inspect.isroutine(thing) and thing.__module__.startswith("clcheck"):
        yield name, thing


@pytest.mark.parametrize("name", MODULES)
def test_parameters_are_described(name):
    module = import_module(name)
    public = getattr(module, "__all__", [key for key in vars(module) if key.startswith("clcheck_")])
    lacking = []
    for key, function in (pair for one in public for pair in functions(one, getattr(module, one))):
        text = inspect.getdoc(function) or ""
        parameters = [each for each in inspect.signature(function).parameters if each != "self"]
        missing = [each for each in parameters if f":param {each}:" not in text]
        lacking += [f"{key}({', '.join(missing)})"] if missing or not text else []
    assert public
    assert not lacking, "\n".join(sorted(lacking))
