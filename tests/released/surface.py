"""Prints all that a plugin or a script can rely on in the installed clcheck, as JSON."""

import enum
import inspect
import json
import re
import subprocess
import sys

import clcheck
import clcheck.hookspecs as hookspecs

COMMANDS = ("devices", "plugins", "list", "run", "report", "merge", "compare")


def parameters(function):
    """Each as [name, kind, whether it is optional]."""
    listed = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, each.default is not each.empty] for each in listed]


def describe(name, thing):
    if isinstance(thing, enum.Enum) or type(thing) is int:
        yield name, getattr(thing, "value", thing)
    elif inspect.isfunction(thing):
        yield name, parameters(thing)
    else:
        yield name, None
    if inspect.isclass(thing) and thing.__module__.startswith("clcheck"):
        ours = [base for base in reversed(thing.__mro__) if base.__module__.startswith("clcheck")]
        members = {key: getattr(thing, key) for base in ours for key in vars(base) if key[0] != "_"}
        members |= {
            key: vars(base)[key] for base in ours for key in vars(base) if key == "__init__"
        }
        members |= {"__new__": thing.__new__} if issubclass(thing, tuple) else {}
        for key, member in members.items():
            yield from describe(f"{name}.{key}", member)


def command(*words):
    return subprocess.check_output([sys.executable, "-m", "clcheck", *words], text=True)


def surface():
    things = {name: getattr(clcheck, name) for name in clcheck.__all__}
    things |= {name: hook for name, hook in vars(hookspecs).items() if name.startswith("clcheck_")}
    usages = {name: command(name, "--help").partition("\n\n")[0] for name in COMMANDS}
    return {
        "names": dict(pair for item in things.items() for pair in describe(*item)),
        "flags": {name: re.findall(r"(?<![\w-])--?[a-z][\w-]*", usages[name]) for name in usages},
        "ids": {level: command("list", "--level", level).split() for level in ("quick", "full")},
    }


if __name__ == "__main__":
    print(json.dumps(surface()))
