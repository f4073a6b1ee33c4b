"""One case for each mistake, and one that shows that the call is valid without it."""

from collections.abc import Iterator

from clcheck import Case, Rig, compiler
from clcheck.kit.errors import Command, Mistake
from clcheck_probes.api import kit
from clcheck_probes.api.errors import buffers, images, platform, programs
from clcheck_probes.api.fixtures import Fixtures

family = kit.area("errors", smoke=["*"], section="API#valid-usage")

_TABLES = (platform.table, buffers.table, images.table, programs.table)
COMMANDS = [call for table in _TABLES for call in table if isinstance(call, Command)]


def _check(rig: Rig, mistake: Mistake) -> None:
    mistake.check(Fixtures(rig))


@family.cases
def _cases() -> Iterator[Case]:
    for table in _TABLES:
        for case in table.cases(Case, _check):
            yield case._replace(group="programs" if compiler() in case.needs else "")
