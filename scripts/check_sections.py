"""Checks the section of every installed case against the source of Khronos's specifications.

    python scripts/check_sections.py OpenCL-Docs

The source cannot be rendered without its generated parts, so this follows the rules that make
the anchors: Asciidoctor's, and those of Khronos's generators. It exits 1 if a section is wrong.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from clcheck.cli.commands import parse
from clcheck.engine.collect.catalogue import Catalogue
from clcheck.results.sections import DOCUMENTS, REGISTRY, address_of

_INCLUDE = re.compile(r"^include::([^{\[]+)\[.*\]$", re.M)
_COMMENT = re.compile(r"^////$.*?^////$|^//[^\n]*\n", re.M | re.S)
_ANCHORS = [
    re.compile(r"\[\[([A-Za-z_][\w.:-]*)(?:,[^\]]*)?\]\]"),
    re.compile(r"^include::\{generated\}/api/protos/(\w+)\.txt", re.M),
    re.compile(r"\{(CL_\w+)_anchor\}"),
]
_HEADING = re.compile(r"^(\[\[.*\]\]\n+)?=+ +(.+)$", re.M)
_OF_AN_EXTENSION = re.compile(rf"{re.escape(REGISTRY)}/extensions/(\w+)/(cl_\1_\w+)\.html")


def text_of(path: Path) -> str:
    """With the files that it includes, and without comments."""

    def included(found: re.Match[str]) -> str:
        other = path.parent / found[1]
        return text_of(other) if other.is_file() else ""

    return _INCLUDE.sub(included, _COMMENT.sub("", path.read_text(errors="replace")))


def anchors_of(path: Path) -> set[str]:
    """Those of a document. Headings of one title get numbers that shift, and so have none."""
    text = text_of(path)
    titles = [title for anchor, title in _HEADING.findall(text) if not anchor]
    plain = (re.sub(r"[^\w .-]", "", title.lower()) for title in titles)
    made = Counter(re.sub(r"[ ._-]+", "_", f"_{title}").rstrip("_") for title in plain)
    anchors = {anchor for anchor, count in made.items() if count == 1}
    anchors.update(anchor for pattern in _ANCHORS for anchor in pattern.findall(text))
    if "extensions_appendix" in text:  # it has a part for each of these files
        anchors.update(each.stem for each in (path.parent / "api").glob("cl_*.asciidoc"))
    return anchors


def source_of(page: str, folder: Path) -> Path | None:
    """The file from which a page is made, unless the page is not of these specifications."""
    if found := _OF_AN_EXTENSION.fullmatch(page):
        return folder / "extensions" / f"{found[2]}.asciidoc"
    return folder / f"{Path(page).stem}.txt" if page in DOCUMENTS.values() else None


def findings(addresses: Iterable[str], folder: Path) -> Iterator[tuple[str, str]]:
    """Each address that is not known to be right, as "wrong" or "not checked"."""
    anchors: dict[Path, set[str]] = {}
    for address in sorted(addresses):
        page, _, anchor = address.partition("#")
        source = source_of(page, folder)
        if source is None:
            yield "not checked", address
        elif not source.is_file():
            yield "wrong", address
        elif anchor:
            if source not in anchors:
                anchors[source] = anchors_of(source)
            if anchor not in anchors[source]:
                yield "wrong", address


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="a checkout of KhronosGroup/OpenCL-Docs")
    folder = parser.parse_args().folder
    if not (folder / "OpenCL_API.txt").is_file():
        parser.error(f"{folder} has no OpenCL_API.txt")
    cases = defaultdict(list)
    for case in Catalogue(parse(["list", "--no-flags-file"])[1]).cases():
        if case.section:
            cases[address_of(case.section)].append(case.id)
    counts = Counter[str]()
    for verdict, address in findings(cases, folder):
        counts[verdict] += 1
        print(f"{verdict}: {address}, of {cases[address][0]} ({len(cases[address])} in all)")
    print(
        f"{len(cases)} sections of {sum(map(len, cases.values()))} cases: "
        f"{counts['wrong']} wrong, {counts['not checked']} not checked"
    )
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
