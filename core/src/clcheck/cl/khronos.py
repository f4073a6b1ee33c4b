"""Khronos's registry."""

import json
from pathlib import Path
from typing import Any

from clcheck.cl.generated.constants import CL
from clcheck.cl.registry import Feature, Function, Registry, Struct


def load_tables(folder: Path) -> Registry:
    """What the generator wrote, with the constants of `CL`.

    :param folder: where it wrote it.
    """
    tables = json.loads((folder / "tables.json").read_bytes())
    return Registry(
        functions={name: Function(**row) for name, row in tables["functions"].items()},
        types=tables["types"],
        structs={name: Struct(**row) for name, row in tables["structs"].items()},
        constants={f"CL_{name}": value for name, value in vars(CL).items() if name[0] != "_"},
        groups={name: tuple(row) for name, row in tables["groups"].items()},
        versions={name: _feature(**row) for name, row in tables["versions"].items()},
        extensions={name: _feature(**row) for name, row in tables["extensions"].items()},
    )


def _feature(revision: Any, members: list[str], is_provisional: bool) -> Feature:
    return Feature(tuple(revision), tuple(members), is_provisional)


KHRONOS = load_tables(Path(__file__).with_name("generated"))
