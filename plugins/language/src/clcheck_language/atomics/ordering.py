"""Flags, locks and messages: atomics and fences that order other accesses to memory.

No work-item ever waits for another. It tries once in each round, and reports what came of that.
"""

from collections.abc import Callable, Iterator
from functools import partial

import attrs
import numpy as np

from clcheck import Case, Device, Rig, Skip, expect, expect_equal, predicate
from clcheck.kit.types import TYPES, Array, newest_c_std
from clcheck_language.atomics import offers
from clcheck_language.atomics.kernel import IDLE, Launch, Outcome, Program

_LEGACY_FENCES = {"acquire": "read_mem_fence", "release": "write_mem_fence", "acq_rel": "mem_fence"}


@attrs.frozen
class Way:
    """How to acquire and release: by these orders on the atomics themselves, or on fences."""

    name: str
    acquire: str
    release: str
    fence: str = ""

    def is_offered(self, device: Device, scope: str = "work_group") -> bool:
        if self.fence == "legacy" and scope != "work_group":
            return False
        words = (self.acquire, self.release, scope)
        return offers.has(device, scope) and all(
            offers.has(device, word, bool(self.fence)) for word in words
        )

    def fields(self, space: str, scope: str) -> dict[str, str]:
        """What a pattern's statement is filled in with."""
        fields = {"cell": space.upper(), "scope": f"memory_scope_{scope}"}
        flags = f"CLK_{space.upper()}_MEM_FENCE"
        for role, order in (("acquire", self.acquire), ("release", self.release)):
            fences = {
                "": "",
                "c11": f"atomic_work_item_fence({flags}, memory_order_{order}, {fields['scope']});",
                "legacy": f"{_LEGACY_FENCES.get(order)}({flags});",
            }
            fields[role] = f"memory_order_{'relaxed' if self.fence else order}"
            fields[f"{role}_fence"] = fences[self.fence]
        return fields


_RELAXED = (Way("relaxed", "relaxed", "relaxed"),)
_SEQ_CST = (
    Way("seq_cst", "seq_cst", "seq_cst"),
    Way("seq_cst_fences", "seq_cst", "seq_cst", "c11"),
)
_WAYS = (
    Way("acquire_release", "acquire", "release"),
    Way("fences", "acquire", "release", "c11"),
    Way("acq_rel_fences", "acq_rel", "acq_rel", "c11"),
    Way("read_write_mem_fence", "acquire", "release", "legacy"),
    Way("mem_fence", "acq_rel", "acq_rel", "legacy"),
    *_SEQ_CST,
)


def _run(launch: Launch, places: Array, a: Array | int = 0, b: Array | int = 0) -> Outcome:
    operands = (np.broadcast_to(each, places.shape).astype(np.uint32) for each in (a, b))
    return launch.run(np.zeros(launch.cell_count, np.uint32), places, *operands)


def _one_winner(rig: Rig, launch: Launch) -> None:
    """Of all who test and set a clear flag, exactly one finds it clear."""
    places = np.stack([launch.hot_places, launch.own_places, launch.own_places])
    outcome = _run(launch, places)
    is_used = np.bincount(places.ravel(), minlength=launch.cell_count) > 0
    winners = np.bincount(places[outcome.succeeded != 0], minlength=launch.cell_count)
    expect_equal(winners, is_used.astype(int), "those who found each flag clear")
    expect_equal(outcome.cells != 0, is_used, "the flags that are set")


def _lock(rig: Rig, launch: Launch) -> None:
    """Whoever gets a lock sees the plain counter as its last holder left it."""
    places = launch.hot_places + 2 * rig.rng.integers(
        2, size=(512 if rig.full else 64, launch.items)
    )
    cells, tickets, succeeded = _run(launch, places)
    for lock in np.unique(places):
        drawn = np.sort(tickets[(places == lock) & (succeeded != 0)])
        expect(len(drawn) > 0, "nobody got a lock that was free")
        counts = np.append(drawn, cells[lock + 1])
        expect_equal(counts, np.arange(len(counts)), "the counts that the holders found")
        expect(cells[lock] == 0, "a lock is still held after each holder has released it")


def _pairs(rig: Rig, launch: Launch) -> tuple[Array, Array, Array]:
    """Work-items, each one's peer, and the round's places. Each has its cell and the next."""
    size = launch.local_size
    items = np.arange(launch.items).reshape(-1, size)[:, : size - 1 : 2]
    items = rig.rng.permuted(items.reshape(1, -1) if launch.is_shared else items, axis=1)
    if items.shape[1] < 2:
        raise Skip("needs larger work-groups")
    pairs = items[:, : items.shape[1] // 2 * 2].reshape(-1, 2)
    places, peers = np.full((1, launch.items), IDLE), np.zeros(launch.items, int)
    places[0, pairs], peers[pairs] = launch.own_places[pairs], pairs[:, ::-1]
    return pairs, peers, places


def _message(rig: Rig, launch: Launch) -> None:
    """Whoever sees a flag that was released sees the plain data that was written before it."""
    pairs, peers, places = _pairs(rig, launch)
    data = rig.random("uint", launch.items) | 1
    cells, (seen,), (saw_flag,) = _run(launch, places, launch.own_places[peers], data)
    expect_equal(np.where(saw_flag, seen, data[peers]), data[peers], "the data behind the flags")
    expect_equal(cells[places[0, pairs]], 1, "the flags")


def _store_buffering(rig: Rig, launch: Launch) -> None:
    """Of two who each store and then load the other's flag, at least one sees a store."""
    pairs, peers, places = _pairs(rig, launch)
    saw_flag = _run(launch, places, launch.own_places[peers]).succeeded[0]
    blind = pairs[~saw_flag[pairs].any(axis=1)]
    expect(not len(blind), f"neither of two saw the other's store\nwork-items {blind[:1].tolist()}")


_TEST_AND_SET = "!atomic_flag_test_and_set_explicit(&{cell}(place).flag, {acquire}, {scope})"
_CLEAR = "atomic_flag_clear_explicit(&{cell}(place).flag, {release}, {scope});"
_STORE = "atomic_store_explicit(&{cell}(place).atom, VALUE, {release}, {scope});"
_LOAD = "atomic_load_explicit(&{cell}(a).atom, {acquire}, {scope})"
_EXCHANGE = "!atomic_exchange_explicit(&{cell}(place).atom, 1u, {acquire}, {scope})"
_COMPARE = (
    "atomic_compare_exchange_strong_explicit("
    "&{cell}(place).atom, &r, 1u, {acquire}, memory_order_relaxed, {scope})"
)
_UNLOCK, _RAISE = _STORE.replace("VALUE", "0u"), _STORE.replace("VALUE", "1u")


def _locked(take: str, release: str) -> str:
    counting = "{acquire_fence} r = {cell}(place + 1).plain++; {release_fence}"
    return f"ok = {take}; if (ok) {{{{ {counting} {release} }}}}"


@attrs.frozen
class Pattern:
    """A statement with the fields of a `Way`, and its judge, whose docstring is the rule."""

    name: str
    statement: str
    judge: Callable[[Rig, Launch], None]
    ways: tuple[Way, ...] = _WAYS

    def statements(self, device: Device, way: Way) -> Iterator[tuple[str, str, str]]:
        """In each address space and scope that the device offers."""
        for space, scope in (
            ("local", "work_group"),
            ("global", "work_group"),
            ("global", "device"),
        ):
            if way.is_offered(device, scope):
                yield space, scope, self.statement.format_map(way.fields(space, scope))


_PATTERNS = (
    Pattern("flag", f"ok = {_TEST_AND_SET};", _one_winner, _RELAXED + _SEQ_CST[:1]),
    Pattern("flag_lock", _locked(_TEST_AND_SET, _CLEAR), _lock),
    Pattern("exchange_lock", _locked(_EXCHANGE, _UNLOCK), _lock),
    Pattern("compare_exchange_lock", _locked(_COMPARE, _UNLOCK), _lock),
    Pattern(
        "message",
        f"{{cell}}(place + 1).plain = b; {{release_fence}} {_RAISE} ok = {_LOAD};"
        " if (ok) {{ {acquire_fence} r = {cell}(a + 1).plain; }}",
        _message,
    ),
    Pattern(
        "store_buffering", f"{_RAISE} {{release_fence}} ok = {_LOAD};", _store_buffering, _SEQ_CST
    ),
)


def cases() -> Iterator[Case]:
    for pattern in _PATTERNS:
        for way in pattern.ways:
            run = partial(_check, pattern=pattern, way=way)
            needs = [offers.C11, predicate(f"memory_order_{way.acquire}", way.is_offered)]
            id = f"ordering.{pattern.name}.{way.name}"
            yield Case(id, run, pattern.judge.__doc__ or "", needs, group="ordering")


def _check(rig: Rig, pattern: Pattern, way: Way) -> None:
    device = rig.device
    statements = [s for p in _PATTERNS for w in p.ways for _, _, s in p.statements(device, w)]
    own = [statement for _, _, statement in pattern.statements(device, way)]
    members = "atomic_uint atom; atomic_flag flag;"
    program = Program(rig, TYPES["uint"], members, [statements, own], options=newest_c_std(device))
    for space, scope, statement in pattern.statements(device, way):
        with rig.subcase(f"{space}, {scope}", statement):
            pattern.judge(rig, program.launch(statement, space == "local", scope == "device"))
