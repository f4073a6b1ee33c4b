"""Calls the reporting hooks so that a broken reporter costs no other its report."""

from clcheck.config import Config
from clcheck.errors import Abort, SetupError
from clcheck.plugins import HookCall, recording
from clcheck.results.result import Result
from clcheck.results.run import Run


class Reporters:
    """Problems are kept, and raised once every report has been tried."""

    def __init__(self, config: Config, run: Run) -> None:
        self._arguments = {"config": config, "run": run}
        self._plugins = config.plugins
        self._problems: dict[tuple[object, str], str] = {}

    def run_started(self) -> None:
        """Call `clcheck_run_started`."""
        self._call("clcheck_run_started")
        self._raise_problems()

    def result(self, result: Result) -> None:
        """Call `clcheck_result`."""
        self._call("clcheck_result", result=result)

    def run_finished(self) -> None:
        """Call `clcheck_run_finished`."""
        self._call("clcheck_run_finished")
        self._raise_problems()

    def _call(self, hook: str, **more: object) -> None:
        """pluggy stops at an exception, so the hook is called again for those that it left out."""
        caller = getattr(self._plugins.hook, hook)
        with recording() as calls:
            while True:
                try:
                    caller(**self._arguments, **more)
                    return
                except Exception as error:
                    called = [call for call in calls if call.hook == hook]
                    self._problems.setdefault((called[-1].plugin, hook), _said(error, called[-1]))
                    caller = self._plugins.subset_hook_caller(hook, [c.plugin for c in called])

    def _raise_problems(self) -> None:
        problems, self._problems = self._problems, {}
        if problems:
            raise SetupError("\n".join(problems.values()))


def _said(error: Exception, call: HookCall) -> str:
    """What a plugin raised is an `Abort` by now. One that an old-style wrapper forces is not."""
    if isinstance(error, Abort):
        return str(error)
    return f"plugin {call.owner} failed in {call.hook}: {error}"
