"""Finds the plugins, and names the distribution at fault when one goes wrong."""

import difflib
import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import pluggy

from clcheck import hookspecs
from clcheck.errors import Abort, SetupError

CORE = "clcheck"
# pluggy calls the last registered first.
_BUILT_IN = (
    "clcheck.report.terminal",
    "clcheck.report.html",
    "clcheck.report.csv",
    "clcheck.report.junit",
    "clcheck.gl.glx",
    "clcheck.gl.egl",
    "clcheck.engine.worker.resources",
    "clcheck.engine.worker.trace",
    "clcheck.engine.schedule.local",
)
_HOOKS = [name for name in vars(hookspecs) if name.startswith("clcheck_")]


class Plugins(pluggy.PluginManager):
    """The built-in plugins and the installed ones."""

    def __init__(self) -> None:
        super().__init__("clcheck")
        self.add_hookspecs(hookspecs)
        self.versions = {CORE: metadata.version(CORE)}  # by distribution
        self._owners: dict[object, str] = {}
        for name in _BUILT_IN:
            self._add(import_module(name), CORE)
        for point in sorted(metadata.entry_points(group="clcheck"), key=lambda point: point.value):
            about = point.dist.metadata if point.dist else {"Name": point.name, "Version": ""}
            owner = about["Name"]
            with blaming(owner, "while loading"):
                self.versions[owner] = about["Version"]
                self._add(point.load(), owner)

    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """Take every function named like a hook as one, so that a misspelling cannot hide."""
        function = getattr(plugin, name, None)
        if not inspect.isroutine(function):
            return None
        marked = super().parse_hookimpl_opts(plugin, name)
        if marked is None and not name.startswith("clcheck_"):
            return None
        options: Any = marked or super().parse_hookimpl_opts(_Unmarked, "hook")
        hook = options.get("specname") or name
        if hook not in _HOOKS and not options.get("optionalhook"):
            nearest = difflib.get_close_matches(hook, _HOOKS, 1, 0)[0]
            raise ValueError(f"there is no hook {hook}; did you mean {nearest}?")
        return options

    def each(self, hook: str, **arguments: object) -> Iterator[tuple[str, Callable[[], Any]]]:
        """Each implementation of a hook in calling order, ready to call, with its distribution."""
        for one in reversed(getattr(self.hook, hook).get_hookimpls()):
            wanted = [arguments[name] for name in one.argnames]
            yield self._owners[one.plugin], partial(one.function, *wanted)

    def _add(self, plugin: object, owner: str) -> None:
        self._owners[plugin] = owner
        self.register(plugin)


class _Unmarked:
    @staticmethod
    @hookspecs.hookimpl
    def hook() -> None:
        """Carries pluggy's default options."""


@cache
def load_plugins() -> Plugins:
    """This process's plugins."""
    return Plugins()


@contextmanager
def blaming(owner: str, doing: str) -> Iterator[None]:
    """Turn a plugin's exception into a message that names it and the line at fault."""
    try:
        yield
    except Abort:
        raise
    except (Exception, SystemExit) as error:
        core = Path(__file__).parent
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [
            f" ({frame.filename}:{frame.lineno})"
            for frame in frames
            if not Path(frame.filename).is_relative_to(core)
            and not any(part in frame.filename for part in ("importlib", "pluggy", "contextlib"))
        ]
        cause = f"{type(error).__name__}: {error}{''.join(theirs[-1:])}"
        raise SetupError(f"plugin {owner} failed {doing}: {cause}") from error
