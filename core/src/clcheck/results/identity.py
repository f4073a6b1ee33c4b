"""Whether two runs are parts of the same one."""

from clcheck.results.records import Header
from clcheck.results.result import clip

_LONGEST_FACT = 500


def differences(old: Header, new: Header) -> list[str]:
    """Each way in which the runs' seed, flags, selection, plugins or drivers differ."""
    before, after = _facts(old), _facts(new)
    return [
        f"{name} was {_brief(before.get(name))}, and is now {_brief(after.get(name))}"
        for name in dict.fromkeys([*before, *after])
        if before.get(name, "") != after.get(name, "")
    ]


def _brief(fact: str | None) -> str:
    """A selection may be thousands of ids."""
    return clip(fact or "not given", _LONGEST_FACT).replace("\n", " ")


def _facts(header: Header) -> dict[str, str]:
    facts = {
        flag: " ".join(words).removeprefix(flag).lstrip(" =") or "given"
        for flag, words in header.settings.items()
    }
    facts |= {
        "--seed": str(header.seed),
        "--shard": header.shard,
        "the selection": " ".join(sorted(header.selection["patterns"])) or "everything",
        "-x": " ".join(sorted(header.selection["exclude"])),
        "the number of cases": str(header.planned),
        "the choice of devices": ", ".join(suite.name for suite in header.suites),
    }
    facts |= {f"plugin {name}": version for name, version in header.plugins.items()}
    for number, suite in enumerate(header.suites):
        which = f" of device {number}" if len(header.suites) > 1 else ""
        facts |= {f"{name}{which}": value for name, value in suite.properties.items()}
    return facts
