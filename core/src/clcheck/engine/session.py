"""A whole run, from the command line's selection to the reports."""

import signal
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.reporters import Reporters
from clcheck.engine.schedule.device_run import DeviceRun
from clcheck.engine.select import Selection
from clcheck.errors import Abort, ExitCode, SetupError, UsageError
from clcheck.results.expectations import Expectations
from clcheck.results.identity import differences
from clcheck.results.journal import Journal
from clcheck.results.records import Ending, Header, Suite, part_of
from clcheck.results.run import Run


def _suite_of(device: Device) -> Suite:
    listed = (sorted(device.extensions), sorted(device.c_features), dict(device.entry_points))
    return Suite(device.suite, device.properties, *listed)


class Session:
    """Bad input is refused on construction, before anything in the run's folder is touched."""

    def __init__(self, config: Config) -> None:
        self._started = time.monotonic()
        self._selection = Selection(config)
        self._expectations = Expectations(config, self._selection.known)
        ids = {case.id for case in self._selection.cases}
        self._expectations.protect_baseline(config.option.out, ids)
        needed = {need.interop for case in self._selection.cases for need in case.needs} - {""}
        self._config = replace(config, interops=frozenset(needed))
        self._devices: Sequence[Device] = config.hook.clcheck_choose_devices(
            config=self._config, with_gl="gl" in needed
        )
        self._stop: tuple[str, ExitCode | None] | None = None

    def run(self) -> ExitCode:
        """Run everything, or until something stops it; the reports are written either way."""
        with closing(Journal(self._config.option.out)) as journal, self._interruptible():
            self._open(journal)
            run, reporters = journal.run, Reporters(self._config, journal.run)
            earlier = run.ending.seconds if run.ending else 0.0
            try:
                reporters.run_started()
                self._run_devices(journal, reporters)
            except Abort as abort:
                self._stop = (str(abort), abort.code)
            except KeyboardInterrupt:
                self._stop = ("interrupted", ExitCode.INTERRUPTED)
            ending = Ending(
                round(earlier + time.monotonic() - self._started, 3),
                *(self._stop or ("", None)),
                self._expectations.outdated(case.version for case in self._selection.cases)
                + self._expectations.unused(self._selection.patterns.match),
            )
            try:
                journal.append(ending)
            except SetupError as error:
                run.ending = Ending(ending.seconds, str(error), error.code)
            reporters.run_finished()
            return run.exit_code

    def _open(self, journal: Journal) -> None:
        option = self._config.option
        header = Header(
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            seed=option.seed,
            settings=dict(self._config.settings),
            selection={"patterns": option.patterns, "exclude": option.exclude},
            plugins=self._config.plugins.versions,
            suites=[_suite_of(device) for device in self._devices],
            planned=len(self._selection.cases) * len(self._devices),
            shard="{}/{}".format(*option.shard) if option.shard else "",
            planned_in_all=self._selection.in_all_shards * len(self._devices) * bool(option.shard),
            planned_parts=dict(Counter(part_of(case.id) for case in self._selection.cases)),
        )
        for suite in header.suites:
            self._expectations.add_device(suite)
        if not option.resume or journal.is_empty:
            journal.start(header)
            return
        run = Run.load(option.out)
        if changes := differences(run.header, header):
            raise UsageError("\n  ".join([f"cannot resume the run in {option.out}:", *changes]))
        journal.resume(run)

    def _run_devices(self, journal: Journal, reporters: Reporters) -> None:
        failures, most = 0, self._config.option.max_fails
        cases = self._selection.cases
        for device in self._devices:
            if self._stop:
                return
            for result in DeviceRun(
                self._config, device, cases, self._expectations, journal, lambda: bool(self._stop)
            ):
                reporters.result(result)
                failures += result.verdict.fails_run
                has_more = result.is_extra or journal.run.done < journal.run.header.planned
                if most and failures >= most and has_more:
                    self._stop = self._stop or (f"stopped by --max-fails {most}", None)

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """A signal only asks for a stop, so that no result or report is left half written."""

        def ask_to_stop(number: int, _: object) -> None:
            if self._config.option.in_process and self._stop:
                raise KeyboardInterrupt
            self._stop = (f"interrupted by {signal.Signals(number).name}", ExitCode.INTERRUPTED)

        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
            numbers.append(signal.SIGHUP)
        before = {number: signal.signal(number, ask_to_stop) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
