"""clcheck.kit.errors, as a vendor's plugin uses it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL, Case, Failure, compiler, device_version, images
from clcheck.kit.errors import (
    Call,
    CallTable,
    Command,
    Fixtures,
    WarnOnly,
    expect_constant,
    fixture,
    foreign,
)

PLUGIN = """
import os
from clcheck import CL, Case, Family, Made, expect, expect_equal
from clcheck.kit.errors import CallTable, Fixtures, WarnOnly, fixture, foreign

family, table = Family("acme"), CallTable()
family.cases(lambda: table.cases(Case))

call = table.call("clCreateBuffer", context=Fixtures.context, flags=0, size=64, host=None)
call.refuses("zero_size", CL.INVALID_BUFFER_SIZE, size=0)
call.refuses("accepted", CL.INVALID_VALUE, size=lambda rig: 32)
for name, lenient in {
    "open": WarnOnly("it is open"),
    "open_before": WarnOnly("it is open", before="9.0"),
    "since_closed": WarnOnly("it was open", before="1.1"),
    "may_succeed": WarnOnly("it may succeed", codes=(CL.SUCCESS,)),
    "may_differ": WarnOnly("it may differ", codes=(CL.INVALID_CONTEXT,)),
}.items():
    call.refuses(name, CL.INVALID_VALUE, lenient)
call.refuses("may_crash", CL.INVALID_VALUE, WarnOnly("it is undefined", may_crash=True), size=13)

fill = {"pattern": Fixtures.host, "width": 4, "offset": 0, "size": 64}
command = table.command("clEnqueueFillBuffer", buffer=Fixtures.buffer, **fill)
command.refuses("foreign_buffer", CL.INVALID_CONTEXT, buffer=foreign(Fixtures.buffer))

@family.case("fixtures")
def fixtures(rig):
    made, new = Fixtures(rig), fixture(Fixtures.buffer_with, CL.MEM_READ_ONLY, fresh=True)
    expect(made.buffer == made.get(Fixtures.buffer) != made.foreign.buffer, "one in a context")
    expect(made.get(new) != made.get(new), "a fresh one at each use")
    event = command.enqueue(made, made.user_event)
    expect(rig.cl.status(event) > CL.COMPLETE, "the wait list is passed on")

live = set()

@family.case("ownership")
def ownership(rig):
    before = len(live)
    with rig.call.scope():
        call.prepare(Fixtures(rig))()
        expect_equal(len(live), before + 1, "buffers in the scope")
    expect_equal(len(live), before, "buffers after it")

def clcheck_families():
    return [family]

def clcheck_wrap_api(api):
    @api.wraps("clCreateBuffer")
    def create(inner, context, flags, size, host):
        if size == 13:
            os.abort()
        made = inner(context, flags, size, host)
        live.add(made.handle)
        return made

    @api.wraps("clReleaseMemObject")
    def release(inner, memory):
        live.discard(memory)
        return inner(memory)
"""


def test_a_table_runs_on_a_driver(clcheck):
    run = clcheck.install("acme", PLUGIN).run("acme", "-j", 1)
    creating = {
        id.rpartition(".")[2]: status for id, status in run.statuses.items() if "Create" in id
    }
    assert creating == {
        **dict.fromkeys(("valid", "null_context", "zero_size"), "pass"),
        **dict.fromkeys(("open", "open_before", "may_succeed", "may_crash"), "warn"),
        **dict.fromkeys(("accepted", "since_closed", "may_differ"), "fail"),
    }, run.text
    assert [status for id, status in run.statuses.items() if "Create" not in id] == ["pass"] * 10
    accepted = run.results["acme.clCreateBuffer.accepted"]
    assert accepted.fingerprint == ("clCreateBuffer gave CL_SUCCESS",)
    assert run.results["acme.clCreateBuffer.open"].message.endswith("CL_SUCCESS (it is open)")


def test_an_allocator_without_codes_is_judged_by_its_pointer_and_freed(clcheck):
    source = """
    from clcheck import Case, Family
    from clcheck.kit.errors import CallTable, Fixtures

    family, table = Family("acme"), CallTable()
    family.cases(lambda: table.cases(Case))
    call = table.call("clSVMAlloc", context=Fixtures.context, flags=1, size=64, alignment=0)
    call.refuses("zero_size", None, size=0)
    call.refuses("accepted", None, size=32)
    table.call("clSVMFree", context=lambda rig: rig.cl.handle, pointer=None)

    def clcheck_families():
        return [family]
    """
    run = clcheck.install("acme", source).run("acme", "-j", 1, "--trace", driver="pocl7")
    assert run.statuses == {
        **{f"acme.clSVMAlloc.{id}": "pass" for id in ("valid", "null_context", "zero_size")},
        "acme.clSVMAlloc.accepted": "fail",
        "acme.clSVMFree.valid": "error",
    }, run.text
    accepted = run.results["acme.clSVMAlloc.accepted"]
    assert accepted.message == "clSVMAlloc: expected NULL, got a pointer"
    assert "clSVMFree(" in accepted.output
    assert "clSVMFree returns void" in run.results["acme.clSVMFree.valid"].message


def test_a_release_in_a_table_takes_no_reference_from_the_fixtures_owner(clcheck):
    source = """
    from clcheck import Case, Family
    from clcheck.kit.errors import CallTable, Fixtures

    family, table = Family("acme"), CallTable()
    family.cases(lambda: table.cases(Case))
    table.call("clReleaseMemObject", buffer=Fixtures.buffer)
    table.call("clReleaseCommandQueue", queue=Fixtures.queue)

    def clcheck_families():
        return [family]
    """
    run = clcheck.install("acme", source).run("acme", "-j", 1, "--trace")
    assert list(run.statuses.values()) == ["pass"] * 4, run.text
    trace = run.results["acme.clReleaseMemObject.valid"].output
    assert (trace.count("clRetainMemObject("), trace.count("clReleaseMemObject(")) == (1, 2)


def test_a_constant_is_named_by_its_type_and_keeps_its_symptom():
    expect_constant(0, 0, "cl_command_queue")
    with pytest.raises(Failure, match=r"^queue: expected NULL, got 0x12345678$") as caught:
        expect_constant(0x12345678, 0, "cl_command_queue", "queue")
    assert caught.value.symptoms == ["queue: expected CL_SUCCESS, got #"]


def test_a_command_begins_with_the_mistakes_of_every_command():
    command = Command("clEnqueueTask", kernel=fixture(print, null=CL.INVALID_KERNEL))
    assert list(command.arguments) == ["queue", "kernel", "waits", "wait", "event"]
    assert {name: each.codes[0] for name, each in command.mistakes.items()} == {
        "valid": CL.SUCCESS,
        "null_queue": CL.INVALID_COMMAND_QUEUE,
        "null_kernel": CL.INVALID_KERNEL,
        "null_wait_list": CL.INVALID_EVENT_WAIT_LIST,
        "wait_list_without_count": CL.INVALID_EVENT_WAIT_LIST,
        "null_in_wait_list": CL.INVALID_EVENT_WAIT_LIST,
        "foreign_event": CL.INVALID_CONTEXT,
    }


def test_a_case_needs_what_its_table_call_fixtures_and_mistake_do():
    two, three = device_version("2.0"), device_version("3.0")
    table = CallTable(compiler())
    call = table.call("clAcme", two, objects=[Fixtures.buffer])
    call.refuses("image", CL.INVALID_VALUE, three, objects=[foreign(Fixtures.image)])
    assert {case.id: list(case.needs) for case in table.cases(Case)} == {
        "clAcme.valid": [compiler(), two],
        "clAcme.image": [compiler(), two, images(), three],
    }


@given(st.dictionaries(st.sampled_from("abcdef"), st.sampled_from(["quick", "full", "dropped"])))
def test_each_mistake_that_is_kept_is_one_case_at_its_level(fates):
    table = CallTable()
    call = table.call("clAcme", size=1)
    for name in fates:
        call.refuses(name, CL.INVALID_VALUE, size=0)
    call.leave_to_full(*(name for name in fates if fates[name] == "full"))
    call.drop("valid", *(name for name in fates if fates[name] == "dropped"))
    kept = [(f"clAcme.{name}", fate) for name, fate in fates.items() if fate != "dropped"]
    assert [(case.id, case.level) for case in table.cases(Case)] == kept


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda call: call.refuses("a", -30, sise=0), "clAcme has no argument 'sise', only size"),
        (lambda call: call.refuses("a", -30, -61, size=0), "several codes are a tuple"),
        (lambda call: call.refuses("a", -30, WarnOnly("a"), WarnOnly("b")), "one WarnOnly"),
        (lambda call: call.refuses("a", (), size=0), "at least one code"),
        (lambda call: call.drop("null_size"), "clAcme has no mistake 'null_size', only valid"),
        (lambda call: call.leave_to_full("a"), "no mistake 'a'"),
        (lambda _: Call("clAcme", Fixtures.context), "give arguments by name"),
        (lambda _: WarnOnly("a", before="3"), "before"),
        (lambda _: WarnOnly("a", codes=(0,), may_crash=True), "leave out `codes`"),
    ],
)
def test_a_slip_in_a_table_is_named_at_once(misuse, message):
    with pytest.raises((TypeError, ValueError), match=message):
        misuse(Call("clAcme", size=1))
