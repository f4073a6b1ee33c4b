"""What the specification leaves open is a warning."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import field, frozen, validators

from clcheck.cl.device import Device, parse_version
from clcheck.kit.rig import BaseRig
from clcheck.outcomes import Failure


@contextmanager
def warn_only(rig: BaseRig, why: str) -> Iterator[None]:
    """Turn a failure inside the block into a warning, and go on after the block.

    :param rig: the case's rig.
    :param why: what the specification leaves open; the warning quotes it.
    """
    try:
        yield
    except Failure as failure:
        first, newline, rest = str(failure).partition("\n")
        rig.warn(f"{first} ({why}){newline}{rest}")


@frozen
class WarnOnly:
    """A condition of `Call.refuses`: an answer that is not listed is a warning.

    :param why: what the specification leaves open; the warning quotes it.
    :param before: a version such as "3.1". A device of that version or later does fail.
    :param codes: only these answers are warnings, and any other fails.
    :param may_crash: a crash or a hang is a warning too, so the case gets a process of its own.
    """

    why: str
    before: str = field(default="", kw_only=True, validator=validators.matches_re(r"(\d+\.\d+)?"))
    codes: tuple[int, ...] = field(default=(), kw_only=True)
    may_crash: bool = field(default=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.codes and self.may_crash:
            raise ValueError("a call that may crash may give any code: leave out `codes`")

    def applies_to(self, device: Device) -> bool:
        """Whether the rule is open for a device.

        :param device: the device under test.
        """
        return not self.before or device.version < parse_version(self.before)
