"""What goes wrong is put down to the case that it belongs to, once, and is never lost."""

import signal
import subprocess
import time

import pytest

from clcheck import Run

TEAR_DOWN = "clcheck.tear_down"
AT_EXIT = """
def at_exit(function):
    global handler
    handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(function)
    ctypes.CDLL(None)["__cxa_atexit"](handler, None, None)
"""


@pytest.mark.parametrize(
    "end, status, symptom",
    [("segfault()", "crash", "CRASH SIGSEGV"), ("time.sleep(600)", "timeout", "TIMEOUT")],
)
def test_a_death_keeps_its_sub_case_and_the_failures_before_it(given, end, status, symptom):
    result = (
        given(f"""
        @case("a", timeout=3)
        def a(rig):
            with rig.subcase("small"): raise Failure("got 5")
            with rig.subcase("large"), rig.subcase("odd"): {end}
        """)
        .run("s")
        .results["s.a"]
    )
    first, second = result.message.splitlines()
    assert (result.status, second) == (status, "small: got 5")
    assert first.startswith("large, odd: the worker")
    assert result.fingerprint == (f"{symptom} in large, odd", "small: got #")


def test_a_failure_survives_a_death_in_its_tear_down(given):
    result = (
        given("""
        @case("a")
        def a(rig): at_tear_down(rig, segfault); raise Failure("the cause")
        """)
        .run("s")
        .results["s.a"]
    )
    assert result.message.startswith("while tearing the device down: the worker was killed")
    assert result.message.endswith("\nthe cause")


def test_in_undefined_behaviour_even_a_crash_is_a_warning(given):
    run = given("""
        HOW = ["crashes", "fails", "failed_before", "raises", "survives"]
        @case("{how}", how=HOW, fresh_process=True)
        def body(rig, how):
            with rig.subcase("valid"): expect(how != "failed_before", "wrong")
            rig.undefined("only NULL must be detected")
            at_tear_down(rig, segfault if how == "survives" else int)
            if how == "raises": raise KeyError
            expect(how != "fails", "accepted")
            if how != "survives": segfault()
        """).run("s", "-j", 1)
    assert list(run.statuses.values()) == ["warn", "fail", "warn", "error", "pass"]
    assert "SIGSEGV" in run.results["s.crashes"].message
    assert run.results["s.fails"].message == "accepted (only NULL must be detected)"


@pytest.mark.parametrize(
    "spoil",
    [
        'rig.raw.wraps("clFinish")(lambda *_: CL.INVALID_COMMAND_QUEUE)',
        'rig.raw.wraps("clCreateSampler")(lambda *_: Made(0, -9999))',
        'rig.raw.wraps("clEnqueueReadBuffer")(lambda *_: CL.SUCCESS)',
    ],
)
def test_a_fault_that_spoils_the_process_gives_one_failure(given, spoil):
    run = given(f"""
        @case("n{{n}}", n=range(6), group="one")
        def body(rig, n):
            if n == 2: {spoil}
            data = np.int32([1, 2])
            expect_equal(rig.cl.read(rig.cl.buffer(data), data), data)
            rig.cl.sampler(); rig.cl.finish()
        """).run("s", "-j", 1)
    assert list(run.statuses.values()) == ["pass", "pass", "fail", "pass", "pass", "pass"]


def test_a_spoilt_worker_still_owes_its_tear_down(given):
    clcheck = given(
        AT_EXIT
        + """
case("a")(lambda rig: (at_exit(segfault), passes()))
@case("b")
def b(rig): raise CLError("clFinish", CL.OUT_OF_RESOURCES)
case("c")(lambda rig: rig.undefined("in a process that others use"))
"""
    )
    statuses = clcheck.run("s", "-j", 1).statuses
    assert statuses == {TEAR_DOWN: "crash", "s.a": "pass", "s.b": "fail", "s.c": "error"}


def test_a_device_that_a_failure_takes_down_stops_the_run(given):
    run = given("""
        def clcheck_wrap_api(api):
            api.wraps("clFinish")(lambda inner, q: -36 if Path("lost").exists() else inner(q))
        case("a")(passes)
        case("b{n}", n=range(5))(lambda rig, n: (Path("lost").touch(), rig.cl.finish()))
        """).run("s", "-j", 1)
    assert (run.code, run.statuses) == (3, {"s.a": "pass", "s.b0": "fail"})


@pytest.mark.parametrize("broken", ["clBuildProgram", "clCreateContext"])
def test_what_never_worked_does_not_stop_the_run(given, broken):
    run = given(f"""
        def clcheck_wrap_api(api): api.wraps("{broken}")(segfault)
        case("a")(segfault); case("b")(passes)
        """).run("s", "-j", 1)
    assert (run.code, run.statuses) == (1, {"s.a": "crash", "s.b": "pass"})


def test_a_worker_that_dies_while_idle_is_not_the_next_cases_crash(given):
    run = given("""
        @case("a")
        def a(rig):
            threading.Thread(target=lambda: (wait_for("now"), segfault()), daemon=True).start()
            Path("a.tmp").write_text(str(os.getpid())); Path("a.tmp").rename("a"); wait_for("b")
            passes()
        @case("b")
        def b(rig):
            Path("b").touch()
            while '"id":"s.a"' not in Path("results/journal.jsonl").read_text(): time.sleep(0.01)
            Path("now").touch()
            status = Path("/proc", Path("a").read_text(), "status")
            while "State:\\tZ" not in status.read_text(): time.sleep(0.01)
            passes()
        case("c", alone=True)(passes)
        """).run("s", "-j", 2, "--native-stacks", 1)
    assert run.statuses == {TEAR_DOWN: "crash", "s.a": "pass", "s.b": "pass", "s.c": "pass"}
    assert run.results[TEAR_DOWN].previous == ("s.a",)


@pytest.mark.parametrize("data", [b"a line of the driver's log", b"x"])
def test_a_stray_write_costs_one_case(given, data):
    run = given(f"""
        case("a")(lambda rig: (os.write(int(sys.argv[1]), {data}), passes()))
        case("b")(passes)
        """).run("s", "-j", 1)
    assert run.statuses == {"s.a": "crash", "s.b": "pass"}


def test_a_worker_that_stops_in_the_middle_of_a_message_times_out(given):
    run = given("""
        from clcheck.engine.worker.protocol import frame
        @case("a", timeout=1)
        def a(rig):
            os.write(int(sys.argv[1]), frame(bytes(1000))[:500])
            os.kill(os.getpid(), signal.SIGSTOP)
        case("b")(passes)
        """).run("s", "-j", 1)
    assert run.statuses == {"s.a": "timeout", "s.b": "pass"}


def test_a_forked_child_is_no_second_worker(given):
    run = given("""
        @case("n{n}", n=range(3), group="one")
        def body(rig, n):
            child = os.fork()
            with rig.subcase("both"): expect(child, "the child spoke")
            if child: os.waitpid(child, 0)
        """).run("s", "-j", 1)
    assert (run.code, list(run.statuses.values())) == (0, ["pass"] * 3)


@pytest.mark.slow
def test_a_reader_that_stalls_causes_no_time_out(given, start):
    clcheck = given("""
        @case("n{n:02}", n=range(60), group="one", timeout=3)
        def body(rig, n):
            Path("began").touch(); print("x" * 30_000)
            raise Failure("wrong " * 150 * 40 if n % 2 else "\\n".join(["wrong " * 150] * 40))
        """)
    run = start("s", until="began", stdout=subprocess.PIPE)
    time.sleep(9)  # longer than a time-out and its grace
    run.communicate()
    assert Run.load(clcheck.folder / "results").counts().keys() == {("fail", "unexpected")}


@pytest.mark.slow
def test_no_tear_down_hides_another(given):
    clcheck = given("""
        case("a")(lambda rig: (at_tear_down(rig, segfault), passes()))
        case("b", fresh_process=True)(passes)
        case("c", alone=True)(lambda rig: (at_tear_down(rig, expect, 0, "a leak"), passes()))
        """)
    for known, stands in {"*": "crash", "CRASH*": "fail"}.items():
        text = f'[[bug]]\nreason = "r"\ncases."{TEAR_DOWN}" = "{known}"'
        (clcheck.folder / "known.toml").write_text(text)
        run = clcheck.run("s", "-j", 1, "--baseline", "known.toml")
        result = run.results[TEAR_DOWN]
        assert (run.code, result.status) == (1, stands)
        assert "SIGSEGV" in result.message and "leak" in result.message


def test_a_crash_at_exit_counts_where_sigchld_was_ignored(given):
    clcheck = given(AT_EXIT + 'case("a")(lambda rig: (at_exit(segfault), passes()))')
    run = clcheck.run("s", under=["env", "--ignore-signal=CHLD", "--block-signal=SEGV"])
    assert run.statuses == {TEAR_DOWN: "crash", "s.a": "pass"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_resume_repeats_a_tear_down_that_was_cut_short(given, start, number):
    clcheck = given(
        AT_EXIT
        + """
def end(_):
    if Path("exiting").exists(): segfault()
    Path("exiting").touch(); time.sleep(600)
case("a")(lambda rig: (at_exit(end), passes()))
"""
    )
    first = start("s", until="exiting")
    first.send_signal(number)
    first.wait()
    run = clcheck.run("s", "--resume")
    assert (run.code, run.statuses) == (1, {TEAR_DOWN: "crash", "s.a": "pass"})


def test_an_executor_that_loses_results_leaves_no_green_run(given):
    run = given("""
        def clcheck_execute(batches): yield Result(batches[0].jobs[0].id, Status.PASS)
        case("a")(passes); case("b")(passes)
        """).run("s")
    assert (run.code, "1 of 2 done" in run.stdout) == (3, True)


def test_an_interrupted_run_spares_the_baseline_that_it_would_rewrite(clcheck, blocked):
    baseline = clcheck.folder / "results/failures.csv"
    baseline.parent.mkdir()
    baseline.write_text("good.n5,Fail\n")
    run, _ = blocked("flow.blocks", "good", "--baseline", baseline)
    run.terminate()
    assert (run.wait(), baseline.read_text()) == (130, "good.n5,Fail\n")


def test_a_query_that_kills_the_driver_does_not_stop_the_run(given):
    run = given("""
        case("a")(passes)
        def clcheck_wrap_api(api):
            @api.wraps("clGetDeviceInfo")
            def info(inner, device, query, *out):
                return segfault() if query == CL.DEVICE_MAX_SAMPLERS else inner(device, query, *out)
    """).run("s", "--trace")
    assert (run.code, run.statuses) == (1, {"clcheck.device_set_up": "crash", "s.a": "pass"})
    assert "CL_DEVICE_MAX_SAMPLERS" in run.results["clcheck.device_set_up"].output
