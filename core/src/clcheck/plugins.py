"""Finds the plugins, and names the distribution at fault when one goes wrong."""

import difflib
import inspect
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from contextvars import ContextVar, Token
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, Self

import attrs
import pluggy
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from clcheck import hookspecs
from clcheck.errors import Abort, SetupError

CORE = "clcheck"
# The built-in plugins of every process, by name. pluggy calls the last registered first.
BUILT_IN = {
    "glfw": "clcheck.gl.glx",
    "egl": "clcheck.gl.egl",
    "gl": "clcheck.gl.plugin",
    "defaults": "clcheck.engine.worker.defaults",
    "notes": "clcheck.engine.worker.notes",
    "trace": "clcheck.engine.worker.trace",
    "local": "clcheck.engine.schedule.local",
    "debugging": "clcheck.engine.schedule.debugging",
}
# An exception in a hook is its plugin's fault, except in these, where it is a case's or a driver's.
_UNGUARDED = {
    "clcheck_choose_devices",
    "clcheck_execute",
    "clcheck_list_devices",
    "clcheck_provide",
    "clcheck_run_case",
}
_GUARDED = {name for name in vars(hookspecs) if name.startswith("clcheck_")} - _UNGUARDED
_DOING = {
    "clcheck_options": "while adding its flags",
    "clcheck_families": "while listing its families",
}
# What these hooks give, unless None. Their callers could not tell whose answer was wrong.
_ANSWERS: dict[str, type] = {
    "clcheck_describe_device": Mapping,
    "clcheck_gl_bindings": Iterable,
    "clcheck_interops": Iterable,
}


@attrs.define
class HookCall:
    """A call of one plugin's implementation of a hook, which runs inside it.

    Each result makes one, so it is a class: a generator would cost more than most reporters do.
    """

    hook: str
    plugin: object
    owner: str  # the distribution
    answer: Any = None
    _outer: Token[str] = attrs.field(init=False)

    def __enter__(self) -> Self:
        _recording.get([]).append(self)
        self._outer = current_plugin.set(self.owner)
        return self

    def __exit__(self, kind: object, error: BaseException | None, stack: object) -> None:
        current_plugin.reset(self._outer)
        if error is not None:
            _blame(self.owner, _DOING.get(self.hook, f"in {self.hook}"), error)


current_plugin = ContextVar("current_plugin", default=CORE)
"""The distribution whose hook is running."""
_recording: ContextVar[list[HookCall]] = ContextVar("recording")


class Plugins(pluggy.PluginManager):
    """The built-in plugins and the installed ones, less those that `disabled` names."""

    def __init__(self, disabled: frozenset[str], reporters: Mapping[str, object]) -> None:
        super().__init__("clcheck")
        self.add_hookspecs(hookspecs)
        self.versions = {CORE: metadata.version(CORE)}  # by distribution
        self.names: dict[str, list[str]] = {CORE: [*reporters, *BUILT_IN]}  # likewise
        self._owners: dict[object, str] = {}
        built_in = {name: import_module(module) for name, module in BUILT_IN.items()}
        for name, plugin in {**reporters, **built_in}.items():
            if canonicalize_name(name) not in disabled:
                self._add(plugin, CORE)
        for point in sorted(metadata.entry_points(group="clcheck"), key=lambda point: point.value):
            self._add_installed(point, disabled)
        for specs in self.hook.clcheck_hookspecs():
            with blaming("that has clcheck_hookspecs", "while adding them"):
                self.add_hookspecs(specs)
        self._refuse_unknown_hooks()

    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """Take every function named like a hook as one, so that a misspelling cannot hide."""
        function = getattr(plugin, name, None)
        if not inspect.isroutine(function):
            return None
        marked = super().parse_hookimpl_opts(plugin, name)
        if marked is None and name.startswith("clcheck_"):
            return super().parse_hookimpl_opts(_Unmarked, "hook")
        return marked

    def _add_installed(self, point: metadata.EntryPoint, disabled: frozenset[str]) -> None:
        about: Any = point.dist.metadata if point.dist else {"Name": point.name, "Version": ""}
        owner = about["Name"]
        self.names.setdefault(owner, []).append(point.name)
        if disabled & {canonicalize_name(point.name), canonicalize_name(owner)}:
            return
        try:
            with blaming(owner, "while loading"):
                self.versions[owner] = about["Version"]
                if point.dist:
                    _check_core_version(owner, about.get_all("Requires-Dist"), self.versions[CORE])
                self._add(point.load(), owner)
        except SetupError as error:
            raise SetupError(f"{error}\nTo go on without it, add -p no:{point.name}") from error

    def _add(self, plugin: object, owner: str) -> None:
        self._owners[plugin] = owner
        self.register(plugin)
        for hook in self.get_hookcallers(plugin) or ():
            each: Any  # pluggy declares its function final
            for each in (each for each in hook.get_hookimpls() if each.plugin is plugin):
                if (each.wrapper or each.hookwrapper) and owner != CORE:
                    each.function = _yielding_once(hook.name, each.function, owner)
                if hook.name in _GUARDED:
                    each.function = _guarded(hook.name, each, owner)

    def _refuse_unknown_hooks(self) -> None:
        hooks: dict[str, pluggy.HookCaller] = vars(self.hook)
        known = [name for name, hook in hooks.items() if hook.has_spec()]
        for name, hook in hooks.items():
            for each in () if hook.has_spec() else hook.get_hookimpls():
                if not each.optionalhook:
                    nearest = difflib.get_close_matches(name, known, 1, 0)[0]
                    raise SetupError(
                        f"plugin {self._owners[each.plugin]} failed while loading: "
                        f"there is no hook {name}; did you mean {nearest}?"
                    )


class _Unmarked:
    @staticmethod
    @hookspecs.hookimpl
    def hook() -> None:
        """Carries pluggy's default options."""


_loaded: dict[frozenset[str], Plugins] = {}


def load_plugins(disabled: frozenset[str], reporters: Mapping[str, object] = {}) -> Plugins:
    """This process's plugins. The command adds the built-in reporters, which no worker needs."""
    if reporters or disabled not in _loaded:
        _loaded[disabled] = Plugins(frozenset(map(canonicalize_name, disabled)), reporters)
    return _loaded[disabled]


def _check_core_version(owner: str, requirements: list[str] | None, version: str) -> None:
    """Only a core that is too old is refused: a newer one keeps all that an older one offered."""
    for requirement in (Requirement(text) for text in requirements or () if text.startswith(CORE)):
        if requirement.name == CORE and not requirement.marker:
            for bound in requirement.specifier:
                is_floor = bound.operator in (">=", ">", "~=", "==")
                if is_floor and Version(bound.version.removesuffix(".*")) > Version(version):
                    raise SetupError(
                        f"plugin {owner} needs {requirement}, and this is {version}: "
                        "upgrade clcheck"
                    )


def _guarded(hook: str, implementation: pluggy.HookImpl, owner: str) -> Callable[..., Any]:
    """The function, made to name its plugin if it goes wrong. pluggy still does the dispatch."""
    function: Callable[..., Any] = implementation.function
    running = partial(HookCall, hook, implementation.plugin, owner)

    def plain(*arguments: object, **named: object) -> Any:
        with running() as call:
            if (answer := function(*arguments, **named)) is None:
                return None
            # A generator's body runs, and may go wrong, only as it is read.
            call.answer = list(answer) if isinstance(answer, Iterator) else answer
            if not isinstance(answer, _ANSWERS.get(hook, object)):
                wanted, got = _ANSWERS[hook].__name__, type(answer).__name__
                raise TypeError(f"expected {wanted} or None as its answer, got {got}")
        return call.answer

    def wrapper(*arguments: object, **named: object) -> Generator[None, Any, Any]:
        with running() as call:
            call.answer = yield from function(*arguments, **named)
        return call.answer

    return wrapper if implementation.wrapper or implementation.hookwrapper else plain


def _yielding_once(hook: str, function: Callable[..., Any], owner: str) -> Callable[..., Any]:
    """pluggy refuses other wrappers too, but the wrapper around them would then get the blame."""

    def refusal(fault: str) -> SetupError:
        return SetupError(f"plugin {owner} failed in {hook}: its wrapper {fault}")

    def wrapper(*arguments: object, **named: object) -> Generator[None, Any, Any]:
        with closing(function(*arguments, **named)) as steps:
            if next(steps, steps) is steps:
                raise refusal("did not yield")
            try:
                resume = partial(steps.send, (yield))
            except BaseException as error:
                resume = partial(steps.throw, error)
            try:
                resume()
            except StopIteration as end:
                return end.value
            raise refusal("yielded twice")

    return wrapper


@contextmanager
def recording() -> Iterator[list[HookCall]]:
    """The implementations that are called inside, in the order in which they begin."""
    calls: list[HookCall] = []
    outer = _recording.set(calls)
    try:
        yield calls
    finally:
        _recording.reset(outer)


@contextmanager
def blaming(owner: str, doing: str) -> Iterator[None]:
    """Turn a plugin's exception into a message that names it and the line at fault."""
    try:
        yield
    except BaseException as error:
        _blame(owner, doing, error)
        raise


def _blame(owner: str, doing: str, error: BaseException) -> None:
    if isinstance(error, Exception | SystemExit) and not isinstance(error, Abort):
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
