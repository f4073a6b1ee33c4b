"""Gives the workspace its members as dependencies.

hatchling's own `{root:uri}` leaves a `%` as it is, and Jenkins names the workspace of the branch
feature/x "feature%2Fx".
"""

from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Members(MetadataHookInterface):
    """Reads `members` of its table in pyproject.toml: a folder for each requirement."""

    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root).absolute()
        members = self.config["members"].items()
        metadata["dependencies"] = [f"{name} @ {(root / path).as_uri()}" for name, path in members]
