"""The journal's format: one JSON object a line. docs/formats.md describes it."""

import json
from collections.abc import Callable
from dataclasses import MISSING, asdict, dataclass, field, fields
from typing import Any, TypeVar

from clcheck.cl.device import is_interop_property
from clcheck.results.result import Harm, Measure, Result, Status, Verdict

FORMAT = 1
MAGIC = b'{"clcheck_journal":'


@dataclass(frozen=True)
class Suite:
    """A device, as a run records it."""

    name: str
    properties: dict[str, str]  # device, driver and platform versions, the GL choice and so on
    extensions: list[str]
    features: list[str] = field(default_factory=list)  # of OpenCL C
    entry_points: dict[str, list[str]] = field(default_factory=dict)  # by version or extension

    @property
    def interop_properties(self) -> dict[str, str]:
        """Those that describe the devices of second APIs, which a run sets up only if it must."""
        return {key: text for key, text in self.properties.items() if is_interop_property(key)}


@dataclass(frozen=True)
class Header:
    """What a run was asked to do, and with what."""

    started: str  # ISO 8601, in UTC
    seed: int
    settings: dict[str, list[str]]  # the flags that affect results, as they were given
    selection: dict[str, list[str]]  # the patterns, and those of -x
    plugins: dict[str, str]  # versions by distribution
    suites: list[Suite]
    planned: int  # results, over all devices
    shard: str = ""  # K/N
    planned_in_all: int = 0  # by all the shards, if this is one
    planned_parts: dict[str, int] = field(default_factory=dict)  # cases a device, by `part_of`


def part_of(id: str) -> str:
    """A case's family, and the next name of its id unless that is the last."""
    names = id.split(".", 2)
    return ".".join(names[:2]) if len(names) > 2 else names[0]


@dataclass(frozen=True)
class Ending:
    """How a run ended. A journal without one was cut off, or is still being written."""

    seconds: float = 0.0
    stopped: str = ""  # why it stopped early, if it did
    code: int | None = None  # the exit code which that reason brings
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Started:
    """A batch was about to run. A `suspect` is a case run alone, to see if it kills the machine."""

    device: str
    ids: list[str]
    suspect: bool = False
    # In place of a batch, a worker that ran these cases began its tear-down, or came to its end.
    tearing_down: list[str] = field(default_factory=list)
    torn_down: list[str] = field(default_factory=list)


Record = Header | Started | Result | Ending
_Part = TypeVar("_Part", bound=Record | Suite)

_DEFAULTS = [(each.name, each.default) for each in fields(Result) if each.name != "files"]
_RESULT_FIELDS: dict[str, Callable[[Any], Any]] = {
    "status": Status,
    "verdict": Verdict,
    "harm": Harm,
    "measures": lambda rows: tuple(Measure(*row) for row in rows),
    "previous": tuple,
    "cell": tuple,
    "fingerprint": tuple,
    "attachments": tuple,
    "exercised": tuple,
}
_to_json = json.JSONEncoder(separators=(",", ":")).encode
_from_json = json.JSONDecoder().decode


def encode(record: Record) -> bytes:
    """A record's line. A result leaves out the fields that have their default."""
    line: dict[str, Any]
    if isinstance(record, Result):
        line = {
            "result": {
                name: value
                for name, default in _DEFAULTS
                if (value := getattr(record, name)) != default or default is MISSING
            }
        }
    elif isinstance(record, Header):
        line = {"clcheck_journal": FORMAT, "header": asdict(record)}
    else:
        line = {type(record).__name__.lower(): vars(record)}
    return _to_json(line).encode() + b"\n"


def decode(line: bytes) -> Record:
    """The record on a line. Raises ValueError if there is none."""
    try:
        entry = _from_json(line.decode())
        if values := entry.get("result"):
            for name in _RESULT_FIELDS.keys() & values.keys():
                values[name] = _RESULT_FIELDS[name](values[name])
            return _build(Result, values)
        if values := entry.get("header"):
            if entry["clcheck_journal"] != FORMAT:
                raise ValueError(f"it has format {entry['clcheck_journal']}: upgrade clcheck")
            return _build(
                Header, {**values, "suites": [_build(Suite, s) for s in values["suites"]]}
            )
        if values := entry.get("started"):
            return _build(Started, values)
        return _build(Ending, entry["ending"])
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"it is no journal record ({error})") from error


def _build(kind: type[_Part], values: dict[str, Any]) -> _Part:
    try:
        return kind(**values)
    except TypeError:  # a later release may add fields without a new format
        known = {each.name for each in fields(kind)}
        return kind(**{name: values[name] for name in values.keys() & known})
