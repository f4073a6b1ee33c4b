"""What plugins can do through pluggy."""

import pytest

from clcheck import Run

WRAPPER = """
from clcheck import Family, expect, hookimpl

def note(text):
    with open("notes", "a") as file: print(text, file=file)

@hookimpl(wrapper=True)
def clcheck_options(options):
    yield
    options.add("--late")
    return []

@hookimpl(wrapper=True)
def clcheck_families():
    mine = Family("mine")
    mine.case("one")(lambda rig: expect(True, ""))
    return [*(yield), [mine]]

@hookimpl(wrapper=True)
def clcheck_emulation():
    return [*(yield), "wrapped"]

@hookimpl(wrapper=True)
def clcheck_run_started():
    note("started")
    return (yield)

@hookimpl(hookwrapper=True)
def clcheck_result(result):
    yield
    note(result.id)

@hookimpl(wrapper=True)
def clcheck_run_finished(run):
    note((run.folder / "junit.xml").exists())
    answers = yield
    note((run.folder / "junit.xml").exists())
    return answers
"""


def test_every_hook_can_be_wrapped(clcheck):
    run = clcheck.install("wrapper", WRAPPER).run("mine", "--late", "x")
    assert run.results["mine.one"].device.endswith("[wrapped]")
    notes = (clcheck.folder / "notes").read_text().split()
    assert notes == ["started", "mine.one", "False", "True"]
    counts = {line.split()[0]: line.split()[2] for line in clcheck("plugins").stdout.splitlines()}
    assert (counts["wrapper-dist"], counts["clcheck"]) == ("1", "0")


@pytest.mark.parametrize("body", ["1 / 0; yield", "yield; 1 / 0", "return; yield"])
def test_a_broken_wrapper_costs_no_report(clcheck, body):
    source = "import clcheck\n@clcheck.hookimpl(wrapper=True)\ndef clcheck_run_finished(): "
    run = clcheck.install("broken", source + body).run("good.n0")
    assert run.code == 3
    assert "plugin broken-dist failed in clcheck_run_finished" in run.text
    assert "Traceback" not in run.text
    assert run.text.count("Results in") == 1
    assert (run.folder / "junit.xml").exists()


@pytest.mark.parametrize(
    "hook, style, body, fault",
    [
        ("clcheck_families", "wrapper", "return; yield", "did not yield"),
        ("clcheck_options", "hookwrapper", "return; yield", "did not yield"),
        ("clcheck_families", "wrapper", "yield; yield", "yielded twice"),
        ("clcheck_choose_devices", "wrapper", "return; yield", "did not yield"),
    ],
)
def test_an_inner_wrapper_that_does_not_yield_once_is_the_one_named(
    clcheck, hook, style, body, fault
):
    source = "import clcheck\n@clcheck.hookimpl({}=True, {}=True)\ndef {}(): {}"
    clcheck.install("inner", source.format(style, "trylast", hook, body))
    clcheck.install("outer", source.format("wrapper", "tryfirst", hook, "return (yield)"))
    run = clcheck.run("good.n0")
    assert run.code == 3
    assert run.text == f"clcheck: plugin inner-dist failed in {hook}: its wrapper {fault}\n"


def test_a_hook_s_parameter_may_have_a_default(clcheck):
    run = clcheck.install("lax", "def clcheck_families(config=None): return []")("list", "good.n0")
    assert run.text == "good.n0\n"


def test_a_plugin_brings_hooks_of_its_own(clcheck):
    clcheck.install("a_user", "def clcheck_acme_answer(question): return question + 1")
    assert "there is no hook clcheck_acme_answer" in clcheck("list").text
    clcheck.install(
        "z_owner",
        """
        from clcheck import Family, expect_equal, hookspec

        class Hooks:
            @hookspec(firstresult=True)
            def clcheck_acme_answer(self, question): ...

        def clcheck_hookspecs(): return Hooks

        family = Family("owner")
        @family.case("asks")
        def asks(rig): expect_equal(rig.config.hook.clcheck_acme_answer(question=41), 42)
        def clcheck_families(): yield family
        """,
    )
    assert clcheck.run("owner").statuses == {"owner.asks": "pass"}


def test_a_case_can_be_wrapped(given):
    run = given("""
        case("clean")(passes)
        case("resets")(passes)
        @case("skips")
        def skips(rig): raise Skip("no")
        @case("breaks")
        def breaks(rig): 1 / 0

        @hookimpl(wrapper=True)
        def clcheck_run_case(case, rig):
            try:
                ran = yield
            finally:
                rig.note("watched")
            if case.id == "s.resets":
                raise Failure("the GPU was reset")
            return ran
    """).run("s")
    expected = {"s.clean": "pass", "s.resets": "fail", "s.skips": "skip", "s.breaks": "error"}
    assert run.statuses == expected
    assert all(result.message.endswith("watched") for result in run.results.values())


def test_a_stack_begins_with_the_case(given):
    run = given("""
        @case("breaks")
        def breaks(rig): 1 / 0
    """).run("s")
    assert run.results["s.breaks"].stack.splitlines()[1].endswith("in breaks")


def test_a_plugin_s_facts_reach_requirements_reports_and_baselines(given):
    clcheck = given("""
        def clcheck_describe_device(call, device_id):
            return {"acme.bits": call.info("clGetDeviceInfo", device_id, CL.DEVICE_ADDRESS_BITS).number}
        for bits in ("64", "16"):
            holds = lambda device, bits=bits: device.facts["acme.bits"] == bits
            case(bits, needs=[predicate("that", holds)])(lambda rig: expect(False, "no"))
    """)  # noqa: E501
    bug = '[[bug]]\nreason = "r"\ncases = {{"s.64" = ["*"]}}\nwhen = {{"fact.acme.bits" = "{}"}}'
    for bits, code in {64: 0, 32: 1}.items():
        (clcheck.folder / "b.toml").write_text(bug.format(bits))
        run = clcheck.run("s", "--baseline", "b.toml")
        assert (run.code, run.statuses) == (code, {"s.64": "fail", "s.16": "skip"}), run.text
    assert Run.load(run.folder).header.suites[0].properties["fact.acme.bits"] == "64"


def test_a_plugin_alters_the_selection(given):
    clcheck = given("""
        for name in "abc": case(name)(passes)
        def clcheck_modify_selection(cases):
            never = [predicate("luck", lambda device: False)]
            cases[:] = [c._replace(needs=never) if c.id == "s.a" else c for c in cases[:2]]
    """)
    assert clcheck.run("s").statuses == {"s.a": "skip", "s.b": "pass"}
    shards = [clcheck("list", "s", "--shard", shard).stdout for shard in ("1/2", "2/2")]
    assert sorted("".join(shards).split()) == ["s.a", "s.b"]
    assert clcheck("list", "s.a").stdout == "s.a\n"


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ("cases.clear()", 5, "removed every case"),
        ("cases.append(Case('s.new', passes))", 3, "added s.new"),
        ("cases.extend(cases[:])", 3, "added s.a"),
        ("cases.pop(7)", 3, "plugin scripted-dist failed in clcheck_modify_selection"),
    ],
)
def test_a_selection_that_cannot_run_is_refused(given, change, code, words):
    run = given(f"case('a')(passes)\ndef clcheck_modify_selection(cases): {change}")("list", "s")
    assert (run.code, words in run.text, "Traceback" in run.text) == (code, True, False), run.text


@pytest.mark.parametrize("name", ["broken", "broken-dist", "Broken_Dist"])
def test_a_broken_plugin_can_be_disabled(clcheck, name):
    clcheck.install("broken", "import nothing_of_this_name")
    assert "add -p no:broken" in clcheck("list").text
    run = clcheck.run("bad.fails", "-p", f"no:{name}", "-p", "no:html")
    assert run.statuses == {"bad.fails": "fail"}, run.text
    assert f"--plugin no:{name}" in run.results["bad.fails"].command
    assert "broken-dist" not in Run.load(run.folder).header.plugins
    assert not (run.folder / "report.html").exists()


@pytest.mark.slow
def test_every_optional_built_in_plugin_can_be_disabled(clcheck):
    for names in (["html", "junit", "csv", "trace", "gl"], ["egl", "glfw"], ["terminal"]):
        flags = [f"-pno:{name}" for name in names]
        run = clcheck.run("good.n0", "gl_sync.fence.status", *flags)
        expected = {"good.n0": "pass", "gl_sync.fence.status": "skip"}
        assert (run.code, run.statuses) == (0, expected), run.text
        assert clcheck("report", run.folder, *flags).code == 0


@pytest.mark.parametrize(
    ("order", "words"),
    [("no:nothing", "unruly-dist: unruly"), ("no:local", "without it"), ("unruly", "no:unruly")],
)
def test_a_bad_order_to_disable_is_refused(clcheck, order, words):
    run = clcheck("list", "-p", order)
    assert (run.code, words in run.text) == (2, True), run.text


def test_a_plugin_keeps_flags_that_the_core_has_too(given):
    run = given("""
        def clcheck_options(options):
            options.add("-p", type=int)
            options.add("--profile")
        @case("a")
        def a(rig): expect((rig.config.option.p, rig.config.option.profile) == (3, "embedded"), "")
    """).run("s", "-p", 3, "--profile", "embedded", "--plugin", "no:html")
    assert run.statuses == {"s.a": "pass"}, run.text


@pytest.mark.parametrize(
    ("needs", "code"),
    [("clcheck>=99.1", 3), ("clcheck[gl] ~= 99.1", 3), ("clcheck==0.1.0", 0), ("clcheck-x>99", 0)],
)
def test_only_a_core_that_is_too_old_is_refused(clcheck, needs, code):
    clcheck.install("needy", "")
    with next(clcheck.folder.rglob("needy-*/METADATA")).open("a") as metadata:
        metadata.write(f"Requires-Dist: {needs}\n")
    run = clcheck("list", "good")
    assert (run.code, "upgrade clcheck" in run.text) == (code, bool(code)), run.text


def test_memory_of_a_function_declared_by_letters_is_the_plugin_s_to_free(given):
    run = given("""
        freed = []
        def clcheck_wrap_api(api):
            api.declare("clHostMemAllocINTEL", Signature("ppnu", "address"))
            api.wraps("clMemFreeINTEL")(lambda inner, *given: freed.append(1) or inner(*given))
        @case("a")
        def a(rig):
            with rig.subcase("allocate"):
                memory = rig.call.clHostMemAllocINTEL(rig.cl.handle, None, 64, 0)
            expect(not freed, "it was freed")
            rig.call.clMemFreeINTEL(rig.cl.handle, memory)
    """).run("s", driver="intel")
    assert run.statuses == {"s.a": "pass"}, run.text
