"""Each operation on each type: alone on a cell, and contending for one."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import attrs
import numpy as np

from clcheck import Case, Rig, Skip, expect, is_recorded, witness
from clcheck.kit.numerics import bits_of, same_bits
from clcheck.kit.types import TYPES, Array, Type
from clcheck_language.atomics.dialects import C11, DIALECTS, EXCHANGE_EVERY, Dialect, Form
from clcheck_language.atomics.history import contradiction
from clcheck_language.atomics.kernel import HOT, IDLE, Launch, Outcome, Program
from clcheck_language.atomics.operations import OPERATIONS, Operation, edges, random_values

_RULE = "Each call returns the value that the one before it left, and stores the right one."
_CONTENTION_RULE = "No update is lost while all work-groups work on the same cells."
_EXPECTED_RULE = "A comparison's expected value need not be in private memory."
_EXPECTED = {"global": "returned[i]", "local": "expected[own]"}
_UINT = TYPES["uint"]
_ROUNDS = 3
# A CPU's threads meet only in a launch that outlasts their waking.
_LONG_ROUNDS, _FULL_ROUNDS = 64, 512


class _Calls(NamedTuple):
    """The calls that were made, in no order."""

    places: Array
    a: Array
    b: Array
    returned: Array
    succeeded: Array
    is_exchange: Array


def cases() -> Iterator[Case]:
    for dialect in DIALECTS:
        section = "C#operations-on-atomic-types" if dialect is C11 else "C#atomic-legacy"
        for name, operations in dialect.operations.items():
            type, group = TYPES[name], f"{dialect.name}.{name}"
            for operation in operations:
                run = partial(
                    _each_form, dialect=dialect, operation=OPERATIONS[operation], type=type
                )
                id, needs = f"{dialect.name}.{operation}.{type}", dialect.needs(operation, type)
                yield Case(id, run, _RULE, needs, group=group, section=section)
            if type.is_float or not type.is_signed:
                run = partial(_contention, dialect=dialect, type=type)
                yield Case(f"contention.{group}", run, _CONTENTION_RULE, type.needs, group=group)
    for space in _EXPECTED:
        run, needs = partial(_expected_in, space=space), C11.needs("exchange", _UINT)
        yield Case(f"c11.expected_in_{space}", run, _EXPECTED_RULE, needs)


def _program(rig: Rig, dialect: Dialect, type: Type, *choices: list[str]) -> Program:
    members, extensions = dialect.members(rig.device, type), dialect.extensions(type)
    return Program(rig, type, members, choices, extensions, dialect.options(rig.device))


def _shares_build(operation: Operation, type: Type) -> bool:
    """Some compilers crash on a comparison of floats, which would hide the other operations."""
    return not (operation.compares and type.is_float)


def _all_statements(rig: Rig, dialect: Dialect, type: Type) -> list[str]:
    """Every form of every operation on the type, so that its cases share one build."""
    return [
        dialect.statement(operation, form)
        for operation in dialect.offered(rig.device, type)
        if _shares_build(operation, type)
        for form in dialect.forms(rig.device, operation, type)
    ]


def _each_form(rig: Rig, dialect: Dialect, operation: Operation, type: Type) -> None:
    forms = list(dialect.forms(rig.device, operation, type))
    shared = [_all_statements(rig, dialect, type)] if _shares_build(operation, type) else []
    _check_forms(rig, dialect, operation, type, forms, *shared)


def _expected_in(rig: Rig, space: str) -> None:
    for strength, cells in (("strong", "global"), ("weak", "local")):
        form = attrs.evolve(C11.plain(rig.device, cells), expected=_EXPECTED[space])
        with rig.subcase(strength):
            _check_forms(rig, C11, OPERATIONS[f"compare_exchange_{strength}"], _UINT, [form])


def _check_forms(
    rig: Rig,
    dialect: Dialect,
    operation: Operation,
    type: Type,
    forms: list[Form],
    *more: list[str],
) -> None:
    own = [[dialect.statement(operation, form) for form in forms]] if len(forms) > 1 else []
    program = _program(rig, dialect, type, *more, *own)
    for form in forms:
        statement = dialect.statement(operation, form)
        with rig.subcase(str(form), statement):
            launch = program.launch(statement, form.space == "local", form.is_shared)
            _check(rig, launch, operation, type, form, _ROUNDS, has_edges=True)


def _contention(rig: Rig, dialect: Dialect, type: Type) -> None:
    device = rig.device
    operations = [
        operation
        for operation in dialect.offered(device, type)
        if operation.returns
        and _shares_build(operation, type)
        and "global" in dialect.spaces(device, operation.name, type)
    ]
    if not operations:
        raise Skip(f"needs {dialect.name} functions for {type} in global memory")
    program = _program(rig, dialect, type, _all_statements(rig, dialect, type))
    for operation in operations:
        form = dialect.contended(device, operation, type, "global")
        statement = dialect.statement(operation, form)
        with rig.subcase(operation.name, statement):
            launch = program.launch(statement, False, form.is_shared)
            rounds = _FULL_ROUNDS if rig.full else _LONG_ROUNDS
            _check(rig, launch, operation, type, form, rounds, has_edges=False)


def _check(
    rig: Rig,
    launch: Launch,
    operation: Operation,
    type: Type,
    form: Form,
    rounds: int,
    has_edges: bool,
) -> None:
    """With `has_edges`, each work-item first tries a pair of edge values on a cell of its own."""
    rng, shape = rig.rng, (rounds, launch.items)
    values = random_values(rng, operation, type, launch.cell_count + 2 * rounds * launch.items)
    first, (a, b) = values[: launch.cell_count], values[launch.cell_count :].reshape(2, *shape)
    is_common = form.place == "common"
    places = launch.hot_places + (
        np.full(shape, HOT - 1) if is_common else rng.integers(HOT, size=shape)
    )
    # Some work-items sit a round out, so that warps are not always whole.
    places[(rng.random(shape) < 0.2) | (form.scope == "sub_group")] = IDLE
    if has_edges and not is_common:
        few = edges(operation, type)
        pairs = np.divmod(rng.permutation(max(launch.items, few.size**2)) % few.size**2, few.size)
        old, a[0] = (few[each[: launch.items]] for each in pairs)
        places[0], first[launch.own_places] = launch.own_places, old
        b[0] = np.where(rng.random(launch.items) < 0.5, old, rng.choice(few, launch.items))
    if form.operand == "same":
        a[...] = a[0, 0]
    is_exchange = form.is_mixed & (np.arange(a.size).reshape(shape) % EXCHANGE_EVERY == 0)
    if operation.name in ("inc", "dec"):
        a[~is_exchange] = 1
    outcome = launch.run(first, places, a, b)
    arrays = (places, a, b, _one_nan(outcome.returned), outcome.succeeded, is_exchange)
    calls = _Calls(*(each[places != IDLE] for each in arrays))
    has_results = form.is_used and operation.returns
    if is_recorded():
        _witness_a_lone_call(operation, first, outcome, places, calls, has_results)
    judge = _judge_history if has_results else _judge_cells
    judge(rig, operation, first, _one_nan(outcome.cells), calls)


def _witness_a_lone_call(
    operation: Operation,
    first: Array,
    outcome: Outcome,
    places: Array,
    calls: _Calls,
    has_results: bool,
) -> None:
    """For `clcheck repro`. What calls that share a cell give is another in each run."""
    alone = np.bincount(calls.places)[calls.places] == 1
    old, slots = first[calls.places], np.flatnonzero(places != IDLE)
    new = np.where(calls.is_exchange, calls.a, operation.stores(old, calls.a, calls.b))
    is_same = (bits_of(old) == bits_of(calls.b)) & ~calls.is_exchange
    is_certain = alone & ~(is_same & operation.name.endswith("weak"))
    # The array, each call's place in it, its right value, and whether that is certain.
    results = [(outcome.cells, calls.places, new, is_certain)]
    if has_results:
        results.append((outcome.returned, slots, old, alone))
        if operation.name.startswith("compare_exchange"):
            results.append((outcome.succeeded, slots, is_same, is_certain))
    for got, at, right, is_judged in results:
        flat = got.reshape(-1)
        if (wrong := is_judged & ~same_bits(flat[at], right.astype(flat.dtype))).any():
            witness(flat, at[wrong.argmax()], right[wrong.argmax()], signed_zero=True)


def _one_nan(values: Array) -> Array:
    """A device may give any NaN for another."""
    return np.where(values == values, values, np.nan) if values.dtype.kind == "f" else values


def _judge_history(
    rig: Rig, operation: Operation, first: Array, last: Array, calls: _Calls
) -> None:
    stored = np.where(
        calls.is_exchange, calls.a, operation.stores(calls.returned, calls.a, calls.b)
    )
    if operation.name.startswith("compare_exchange"):
        _judge_answers(rig, operation, calls)
        stored = np.where(calls.is_exchange | (calls.succeeded != 0), calls.a, calls.returned)
    alone = np.bincount(calls.places)[calls.places] == 1
    old, new = first[calls.places], last[calls.places]
    for wrong, what in (
        (alone & ~same_bits(calls.returned, old), "a call returned the wrong value"),
        (alone & ~same_bits(new, stored), "a call stored the wrong value"),
    ):
        k, with_nan = np.argmax(wrong), ((old != old) | (calls.a != calls.a))[wrong].all()
        expect(
            not wrong.any(),
            f"{what}{', given a NaN' * bool(with_nan)}\nalone on a cell with {old[k]}, with"
            f" a = {calls.a[k]} and b = {calls.b[k]}, it returned {calls.returned[k]} and left"
            f" {new[k]}; it should leave {operation.stores(old, calls.a, calls.b)[k]}",
        )
    why = contradiction(first, last, calls.places, calls.returned, stored)
    expect(not why, f"no order of the calls explains their results\n{why}")


def _judge_answers(rig: Rig, operation: Operation, calls: _Calls) -> None:
    """A weak comparison may fail though the values are the same."""
    is_same = (bits_of(calls.returned) == bits_of(calls.b)) & ~calls.is_exchange
    wrong = is_same != (calls.succeeded != 0)
    if operation.name.endswith("weak"):
        wrong &= ~is_same
        if is_same.any() and not calls.succeeded.any():
            rig.warn("the weak comparison never succeeded, so a loop over it may never end")
    k = np.argmax(wrong)
    expect(
        not wrong.any(),
        f"the result does not tell whether the values were the same\nit is {calls.succeeded[k]},"
        f" and the expected value went from {calls.b[k]} to {calls.returned[k]}",
    )


def _judge_cells(rig: Rig, operation: Operation, first: Array, last: Array, calls: _Calls) -> None:
    """Without results there are only the cells. Any store may have been a cell's last."""
    expected = first.copy()
    if operation.fold:
        operation.fold.at(expected, calls.places, calls.a)
    else:
        expected[calls.places] = calls.a
        kept = same_bits(last[calls.places], calls.a)
        expected[calls.places[kept]] = calls.a[kept]
    wrong = np.flatnonzero(~same_bits(last, expected))
    cell = wrong[0] if len(wrong) else 0
    if len(wrong) and operation.fold:
        witness(last, cell, expected[cell], signed_zero=True)
    has_nan = first != first
    has_nan[calls.places[calls.a != calls.a]] = True
    expect(
        not len(wrong),
        f"a call stored the wrong value{', given a NaN' * bool(has_nan[wrong].all())}\na cell went"
        f" from {first[cell]} to {last[cell]}, not {expected[cell]}, by calls with"
        f" a = {calls.a[calls.places == cell][:8].tolist()}",
    )
