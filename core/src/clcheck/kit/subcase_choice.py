"""`--subcase`: one sub-case alone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from clcheck.cl.api import Api
from clcheck.errors import UsageError
from clcheck.kit.findings import Findings
from clcheck.outcomes import Failure, Skip

_MOST_NAMED = 10


class _PassedOver(Skip):
    """Python cannot leave the body of a `with` out, so its first call to the driver ends it."""


class SubcaseChoice:
    """Lets the sub-case with a label run, and those around and inside it. Without a label, all."""

    def __init__(self, label: str, findings: Findings) -> None:
        self._label, self._findings = label, findings
        self._seen: list[str] = []
        self.has_ended = False  # no further sub-case is to run

    @contextmanager
    def applied(self, api: Api) -> Iterator[None]:
        """Around the body of the sub-case that the findings are in."""
        if not self.has_ended and (not self._label or self._is_chosen()):
            yield
            return

        def end(_: object) -> None:
            api._listeners.remove(end)
            raise _PassedOver

        api._listeners.append(end)
        try:
            with suppress(Failure, Skip):
                yield
        finally:
            with suppress(ValueError):
                api._listeners.remove(end)

    def expect_met(self) -> None:
        """At the end of the case."""
        if self._label and self._label not in self._seen:
            known = "; ".join(list(dict.fromkeys(self._seen))[:_MOST_NAMED]) or "none"
            raise UsageError(f"the case has no sub-case {self._label!r}; its first are: {known}")

    def _is_chosen(self) -> bool:
        self._seen.append(self._findings.subcase)
        here, chosen = f"{self._findings.subcase}, ", f"{self._label}, "
        return chosen.startswith(here) or here.startswith(chosen)
