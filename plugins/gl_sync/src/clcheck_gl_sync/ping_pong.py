"""Many handovers in a row, of uneven length. One that is missed spoils all that follow."""

from functools import partial

from clcheck import GL, Family, Rig, compiler, expect_equal
from clcheck.kit.races import BUSY_SECONDS
from clcheck_gl_sync.handover import EXPLICIT, FINISH, IMPLICIT, Handover, RoundTrip
from clcheck_gl_sync.sides import KINDS, SHAPE, CLSide, GLSide, Kind, stepped
from clcheck_gl_sync.syncs import SHARES

family = Family(
    "gl_sync.ping_pong", needs=[*SHARES, compiler()], section="API#_synchronization_with_opengl"
)

_BATCHES, _ROUNDS = 10, 100  # the data is checked after each batch
_HALVINGS = (2, 12)  # of the usual busy time: a step lasts from a quarter of it to next to nothing


@family.case(
    "{kind.name}.{trip.name}",
    needs=lambda kind, trip: [*kind.needs, *trip.needs],
    level="full",
    timeout=180,
    kind=KINDS,
    trip=[FINISH, IMPLICIT, EXPLICIT],
    alone=True,
)
def ping_pong(rig: Rig, kind: Kind, trip: RoundTrip) -> None:
    """A thousand round trips neither lose a step nor deadlock."""
    gl, cl = GLSide(rig, kind), CLSide(rig, kind)
    slowest = (gl.spins(BUSY_SECONDS), cl.spins(BUSY_SECONDS))
    expected = rig.random("uint", SHAPE)
    ping, pong = gl.new(expected), gl.new()
    GL.glFinish()
    cl_ping, cl_pong = cl.share(ping), cl.share(pong)
    handover = Handover(rig, [cl_ping, cl_pong])
    gl_was_busy = cl_was_busy = 0
    for batch in range(_BATCHES):
        with rig.call.scope():
            for gl_key, cl_key in rig.random("uint", (_ROUNDS, 2)).tolist():
                gl_spins, cl_spins = (slowest >> rig.rng.integers(*_HALVINGS, 2)).tolist()
                gl.step(ping, pong, gl_key, gl_spins)
                answer = partial(cl.step, cl_pong, cl_ping, cl_key, cl_spins)
                gl_was_busy += trip.to_cl(handover, answer)
                cl_was_busy += trip.to_gl(handover)
                expected = stepped(stepped(expected, gl_key), cl_key)
            expect_equal(gl.read(ping), expected, f"after {(batch + 1) * _ROUNDS} round trips")
            rig.shared.finish()
    for producer, count in {"GL": gl_was_busy, "CL": cl_was_busy}.items():
        rig.measure(f"open races with {producer}", count, at=f"{_BATCHES * _ROUNDS} handovers")
        if not count:
            rig.warn(f"the race was never open: {producer} had always finished by the handover")
