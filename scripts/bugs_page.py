"""Writes the tables of docs/bugs.md from baselines/. Run it with the venv's Python."""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clcheck import Harm
from clcheck.results.baseline import Bug, parse_bugs

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/bugs.md"
_MARK = "<!-- scripts/bugs_page.py writes all that follows. -->"
# By the first word of a baseline's name, in the page's order.
_PRODUCTS = {
    "nvidia": "NVIDIA",
    "intel": "Intel",
    "pocl": "PoCL",
    "rusticl": "rusticl",
    "oclgrind": "Oclgrind",
}


class Sighting(NamedTuple):
    """A bug in one version of a driver."""

    version: str
    bug: Bug
    case: str  # that shows it, as the page writes it


# By harm, by product, and by the reason, which the versions of a product share.
_Bugs = dict[Harm, dict[str, dict[str, list[Sighting]]]]


def page() -> str:
    """The page as it should be."""
    bugs = _bugs()
    head = PAGE.read_text().partition(_MARK)[0]
    return "\n".join([head + _MARK, "", *_counts(bugs), *_tables(bugs), ""])


def _bugs() -> _Bugs:
    bugs: _Bugs = {harm: {product: defaultdict(list) for product in _PRODUCTS} for harm in Harm}
    for path in sorted((ROOT / "baselines").rglob("*.toml")):
        product, version = path.stem.split("-")
        for bug in parse_bugs(path.read_text(), path):
            if not bug.harm:
                sys.exit(f"{bug.where}: the page needs the bug's harm")
            is_of_a_file = path.parent.name == "programs"
            case = f"`{next(iter(bug.cases))}` §" if is_of_a_file else _example(bug)
            bugs[bug.harm][product][bug.reason].append(Sighting(version, bug, case))
    return bugs


@cache
def _ids(level: str) -> list[str]:
    command = [sys.executable, "-m", "clcheck", "list", "--no-flags-file", "--level", level]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def _example(bug: Bug) -> str:
    """If it can be, a case of the quick level that always fails."""
    for is_unsteady in (False, True):
        for level, mark in {"quick": "", "full": " ‡"}.items():
            for id in _ids(level):
                if bug.keys_for(id) and bug.lets_pass(id) == is_unsteady:
                    return f"`{id}`{mark}{' ~' * is_unsteady}"
    sys.exit(f"{bug.where}: the bug names no case that exists")


def _counts(bugs: _Bugs) -> Iterator[str]:
    yield _row("Harm", *_PRODUCTS.values())
    yield "|---|" + "---:|" * len(_PRODUCTS)
    for harm, products in bugs.items():
        anchor = harm.words.replace(",", "").replace(" ", "-")
        yield _row(f"[{harm.words}](#{anchor})", *(str(len(each)) for each in products.values()))


def _tables(bugs: _Bugs) -> Iterator[str]:
    for harm, products in bugs.items():
        yield f"\n## {harm.words.capitalize()}\n"
        yield _row("Driver", "What happens", "Case", "Confirmed by")
        yield "|---|---|---|---|"
        for product, reasons in products.items():
            for reason, sightings in reasons.items():
                versions = ", ".join(dict.fromkeys(each.version for each in sightings))
                first = next((each for each in sightings if each.bug.confirmed), sightings[0])
                driver = f"{_PRODUCTS[product]} {versions}"
                yield _row(driver, _as_text(reason), first.case, _as_text(first.bug.confirmed))


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _as_text(text: str) -> str:
    """Reasons are plain text, and full of what Markdown would read as its own."""
    escaped = "".join(f"\\{each}" if each in "\\`*|<[~$" else each for each in text)
    return " ".join(escaped.replace("__", r"\_\_").split())


if __name__ == "__main__":
    PAGE.write_text(page())
