"""The cases: a way to play, an order of queues, and a theme that keeps one bug from the rest."""

from collections.abc import Sequence

from attrs import frozen

from clcheck import Requirement, Rig, compiler, images
from clcheck_runtime.command_buffers.recording import COMMAND_BUFFERS, RECORDS_OUT_OF_ORDER
from clcheck_runtime.common import OUT_OF_ORDER, area, base_alignment
from clcheck_runtime.graphs.checking import check_graphs
from clcheck_runtime.graphs.commands import MAKERS, OF_BUFFERS, OF_IMAGES, RECORDABLE
from clcheck_runtime.graphs.graph import Recipe
from clcheck_runtime.graphs.players import as_command_buffer, from_one_thread, from_threads

family = area(
    "graphs", compiler(), smoke=["queues.in_order.buffers"], section="API#execution-model-sync"
)
FAMILIES = [family]
_TIMEOUT = 600.0  # a graph has its own limit, so this only has to outlast the shrinking


@frozen
class _Theme:
    name: str
    commands: Sequence[str]
    sub_buffers: bool = False
    releases_early: bool = False

    def needs(self, order: str, out_of_order: Requirement) -> list[Requirement]:
        has_images = bool(OF_IMAGES.keys() & self.commands)
        return [images()] * has_images + [out_of_order] * (order != "in_order")

    def recipe(self, rig: Rig, queues: Sequence[bool], recorded: bool = False) -> Recipe:
        return Recipe(
            [name for name in self.commands if name in RECORDABLE or not recorded],
            queues,
            base_alignment(rig.device),
            sub_buffers=self.sub_buffers,
            gates=not recorded,
            releases_early=self.releases_early,
        )


_UNMAPPED = [name for name in OF_BUFFERS if name not in ("map", "migrate")]
_BUFFERS = _Theme("buffers", _UNMAPPED)
_MAPS = _Theme("maps", list(OF_BUFFERS))
_SUB_BUFFERS = _Theme("sub_buffers", _UNMAPPED, sub_buffers=True)
_IMAGES = _Theme("images", [*_UNMAPPED, *OF_IMAGES])
_RELEASES = _Theme("releases", list(OF_BUFFERS), releases_early=True)
_ALL = _Theme("all", list(MAKERS), sub_buffers=True, releases_early=True)
_QUEUES = {"in_order": [False, False, False], "mixed": [True, True, False]}


def _count(rig: Rig) -> int:
    return 200 if rig.full else 10


@family.case(
    "queues.{order}.{theme.name}",
    order=_QUEUES,
    theme=[_BUFFERS, _MAPS, _SUB_BUFFERS, _IMAGES, _RELEASES, _ALL],
    needs=lambda order, theme: theme.needs(order, OUT_OF_ORDER),
    timeout=_TIMEOUT,
    group="all",
)
def on_queues(rig: Rig, order: str, theme: _Theme) -> None:
    """Commands on three queues, ordered no more than they must be, give what the model gives."""
    check_graphs(rig, from_one_thread, theme.recipe(rig, _QUEUES[order]), _count(rig))


@family.case(
    "threads.{order}.{theme.name}",
    order=_QUEUES,
    theme=[_BUFFERS, _MAPS, _SUB_BUFFERS, _IMAGES],
    needs=lambda order, theme: theme.needs(order, OUT_OF_ORDER),
    timeout=_TIMEOUT,
    group="all",
)
def on_threads(rig: Rig, order: str, theme: _Theme) -> None:
    """Commands from a host thread for each queue give what the model gives."""
    check_graphs(rig, from_threads, theme.recipe(rig, _QUEUES[order]), _count(rig))


@family.case(
    "command_buffer.{order}.{theme.name}",
    order=["in_order", "out_of_order"],
    theme=[_BUFFERS, _SUB_BUFFERS, _IMAGES],
    needs=lambda order, theme: [COMMAND_BUFFERS, *theme.needs(order, RECORDS_OUT_OF_ORDER)],
    timeout=_TIMEOUT,
    group="all",
)
def in_a_command_buffer(rig: Rig, order: str, theme: _Theme) -> None:
    """Recorded commands with the fewest sync points, run twice, give what the model gives."""
    recipe = theme.recipe(rig, [order == "out_of_order"], recorded=True)
    check_graphs(rig, as_command_buffer, recipe, _count(rig))
