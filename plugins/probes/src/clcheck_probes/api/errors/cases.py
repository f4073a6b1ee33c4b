"""One case for each mistake, and one that shows that the call is valid without it."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial

from clcheck import CL, Case, Rig, compiler, expect_code, name_of
from clcheck_probes.api import kit
from clcheck_probes.api.errors import buffers, images, platform, programs
from clcheck_probes.api.errors.call import Call, Command, Mistake
from clcheck_probes.api.scene import Scene

family = kit.area("errors", smoke=["*"])

CALLS = [*platform.CALLS, *buffers.CALLS, *images.CALLS, *programs.CALLS]
COMMANDS = [call for call in CALLS if isinstance(call, Command)]
_VALID = Mistake((CL.SUCCESS,), {})


def _answers(rig: Rig, call: Call, mistake: Mistake) -> None:
    make, leeway = call.prepare(Scene(rig), **mistake.changes), mistake.leeway
    if leeway and leeway.before and rig.device.version >= leeway.before:
        leeway = None
    if leeway and leeway.may_crash:
        rig.undefined(leeway.why)
    with kit.unclear(rig, leeway.why) if leeway else nullcontext():
        expect_code(make(), *mistake.codes, what=call.function)


@family.cases
def _cases() -> Iterator[Case]:
    for call in CALLS:
        for name, mistake in {"valid": _VALID, **call.mistakes}.items():
            needs = [*call.needs(mistake.changes), *mistake.needs]
            codes = " or ".join(map(name_of, mistake.codes))
            yield Case(
                f"{call.function}.{name}",
                partial(_answers, call=call, mistake=mistake),
                f"{call.function} gives {codes} for this call: {name.replace('_', ' ')}.",
                needs,
                level="quick" if mistake.is_quick else "full",
                fresh_process=bool(mistake.leeway and mistake.leeway.may_crash),
                group="programs" if compiler() in needs else "",
            )
