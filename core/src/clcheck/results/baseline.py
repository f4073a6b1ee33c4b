"""clcheck's own baseline: a TOML file of known bugs. docs/baselines.md describes it."""

import difflib
import fnmatch
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

from clcheck.errors import UsageError
from clcheck.files import read_text
from clcheck.harms import Harm, checked_harm
from clcheck.results import fingerprints
from clcheck.results.records import Suite
from clcheck.results.result import Result

# What `when` can name: the properties that a run records of a device, and its extensions.
_PROPERTIES = (
    "device", "device.vendor", "device.version", "driver.version", "platform", "platform.version",
    "icd.path", "icd.sha256", "layers", "assumed_extensions", "gl",
)  # fmt: skip
_OF_PLUGINS = ("fact.", "interop.")
_EXTENSIONS, _WITHOUT_EXTENSIONS = "extensions", "without_extensions"
_KEEP = "keep_resources"  # at the top of a file, it is the default for its bugs
_CASE = re.compile(r"[\w.*?!\[\]-]+", re.ASCII)
_HEADING = re.compile(r"[ \t]*\[\[ *bug *\]\]")

Texts = tuple[str, ...]


def is_glob(case: str) -> bool:
    """Whether it stands for more than one id."""
    return any(character in case for character in "*?[")


def _texts(value: object, what: str) -> Texts:
    values: Any = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(each, str) for each in values):
        raise ValueError(f"{what} takes a text in quotes or a list of them, not {value!r}")
    return tuple(values)


def _table(value: object, what: str, prefix: str = "") -> Iterator[tuple[str, Texts]]:
    """To TOML, a dotted key without quotes is a table within a table."""
    if not isinstance(value, dict):
        raise ValueError(f"{what} is a table, with a line such as {_EXAMPLES[what]}")
    for key, item in value.items():
        if isinstance(item, dict):
            yield from _table(item, what, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", _texts(item, f"{prefix}{key}")


_EXAMPLES = {
    "cases": '"family.case" = ["*"]',
    "when": '"driver.version" = "3.*"',
    "versions": 'family = "1"',
}


def _refuse_unknown(names: Iterable[str], known: Iterable[str], what: str) -> None:
    for name in set(names) - set(known := list(known)):
        nearest = difflib.get_close_matches(name, known, 1, 0)[0]
        raise ValueError(f"there is no {what} {name!r}; did you mean {nearest}?")


def _cases(value: object) -> dict[str, Texts]:
    cases = dict(_table(value, "cases"))
    for case in cases:
        if not _CASE.fullmatch(case):
            raise ValueError(f"{case!r} is no case id or glob")
    return cases


def _conditions(value: object) -> dict[str, Texts]:
    conditions = dict(_table(value, "when"))
    of_the_core = [key for key in conditions if not key.startswith(_OF_PLUGINS)]
    _refuse_unknown(of_the_core, (*_PROPERTIES, _EXTENSIONS, _WITHOUT_EXTENSIONS), "condition")
    return conditions


def _may_pass(value: object) -> Texts:
    if isinstance(value, bool):
        return ("*",) * value
    if not isinstance(value, list | tuple):
        raise ValueError(f"may_pass is true, false or a list of cases, not {value!r}")
    return _texts(value, "may_pass")


def _text(bug: object, field: "attrs.Attribute[str]", value: object) -> None:
    if not isinstance(value, str):
        raise ValueError(f"{field.name} is a text in quotes, not {value!r}")


def _switch(bug: object, field: "attrs.Attribute[bool]", value: object) -> None:
    if not isinstance(value, bool):
        raise ValueError(f"{field.name} is true or false, not {value!r}")


@attrs.frozen(kw_only=True, eq=False, slots=False)
class Bug:
    """One `[[bug]]`. `cases` has the symptoms of each case id or glob."""

    where: str
    reason: str = attrs.field(validator=_text)
    link: str = attrs.field(default="", validator=_text)
    harm: Harm | None = attrs.field(default=None, converter=checked_harm)
    confirmed: str = attrs.field(default="", validator=_text)
    when: Mapping[str, Texts] = attrs.field(factory=dict, converter=_conditions)
    may_pass: Texts = attrs.field(default=False, converter=_may_pass)
    keep_resources: bool = attrs.field(default=False, validator=_switch)
    cases: Mapping[str, Texts] = attrs.field(converter=_cases)

    @property
    def title(self) -> str:
        """The reason and the link, on one line."""
        return " ".join(f"{self.reason} {self.link}".split())

    def applies_to(self, suite: Suite) -> bool:
        """Whether the device meets every condition."""

        def holds(name: str, wanted: Texts) -> bool:
            if name == _EXTENSIONS:
                return set(wanted) <= set(suite.extensions)
            if name == _WITHOUT_EXTENSIONS:
                return set(wanted).isdisjoint(suite.extensions)
            value = suite.properties.get(name, "")
            return any(fingerprints.like(pattern, value) for pattern in wanted)

        return all(holds(name, wanted) for name, wanted in self.when.items())

    def keys_for(self, id: str) -> list[str]:
        """The lines of `cases` that speak of the case. Its own line overrides the globs."""
        if id in self.cases:
            return [id] if self.cases[id] else []
        return [glob for glob, regex in self._globs.items() if regex.match(id)]

    def symptoms_of(self, id: str) -> Texts:
        """How the bug shows in the case, if it does."""
        return tuple(symptom for key in self.keys_for(id) for symptom in self.cases[key])

    def shows_in(self, result: Result) -> bool:
        """Whether the result has any of the bug's symptoms."""
        others = fingerprints.unmatched(self.symptoms_of(result.id), result.symptoms)
        return len(others) < len(result.symptoms)

    def lets_pass(self, id: str) -> bool:
        """Whether it shows in the case only on some hosts, or only sometimes."""
        return any(fnmatch.fnmatchcase(id, pattern) for pattern in self.may_pass)

    @cached_property
    def _globs(self) -> dict[str, re.Pattern[str]]:
        return {case: re.compile(fnmatch.translate(case)) for case in self.cases if is_glob(case)}


class KnownBugs:
    """The bugs that apply to one device, by case."""

    def __init__(self, bugs: Iterable[Bug], suite: Suite) -> None:
        self.bugs = [bug for bug in bugs if bug.applies_to(suite)]
        self._with_globs = [bug for bug in self.bugs if any(map(is_glob, bug.cases))]
        self._naming: dict[str, list[Bug]] = {}
        for bug in self.bugs:
            for case in bug.cases:
                self._naming.setdefault(case, []).append(bug)

    def of(self, id: str) -> list[Bug]:
        """Those that show in the case."""
        if not self._with_globs and id not in self._naming:
            return []
        candidates = dict.fromkeys([*self._naming.get(id, ()), *self._with_globs])
        return [bug for bug in candidates if bug.symptoms_of(id)]

    def symptoms_of(self, id: str) -> Texts:
        """All that is expected of the case."""
        return tuple(symptom for bug in self.of(id) for symptom in bug.symptoms_of(id))


def is_toml(path: Path) -> bool:
    """Any other baseline is in deqp-runner's format."""
    return path.suffix.lower() == ".toml"


def read_source(path: Path) -> str:
    """The file's text, with the line ends that TOML knows."""
    return re.sub(r"\r\n?", "\n", read_text(path))


def parse_versions(source: str, path: Path) -> dict[str, str]:
    """The version of each family that the file was made with, by the family's name."""
    try:
        table = _table(_document(source, path).get("versions", {}), "versions")
        return {family: " ".join(version) for family, version in table}
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _document(source: str, path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(source)
        _refuse_unknown(document, ["bug", "versions", _KEEP], "table or key")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    return document


def parse_bugs(source: str, path: Path) -> list[Bug]:
    """Every `[[bug]]` of a file, in order."""
    document = _document(source, path)
    entries, defaults = document.get("bug", []), {_KEEP: document.get(_KEEP, False)}
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UsageError(f"{path}: each bug begins with a line [[bug]], in double brackets")
    lines = [n for n, line in enumerate(source.split("\n"), 1) if _HEADING.match(line)]
    places = (
        [f"{path}:{n}" for n in lines] if len(lines) == len(entries) else [str(path)] * len(entries)
    )
    return [_bug(defaults | entry, where) for entry, where in zip(entries, places, strict=True)]


def _bug(entry: dict[str, Any], where: str) -> Bug:
    try:
        _refuse_unknown(entry, attrs.fields_dict(Bug).keys() - {"where"}, "key")
        for key in sorted({"reason", "cases"} - entry.keys()):
            raise ValueError(f"a bug needs its {key}")
        return Bug(where=where, **entry)
    except ValueError as error:
        raise UsageError(f"{where}: {error}") from None
