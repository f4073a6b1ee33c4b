"""Acceptance intervals for texels."""

from collections.abc import Callable

import numpy as np
from attrs import astuple, evolve, frozen
from numpy.typing import ArrayLike

from clcheck.kit.compare import expect_between, expect_equal
from clcheck.kit.types import Array


@frozen(eq=False)
class Allowed:
    """The right results for each element of an array. All the fields have one shape.

    :param ideal: the exact result, or for codes the preferred one.
    :param low: the lowest right result. NaN asks for NaN.
    :param high: the highest.
    :param may_flush: where a zero of either sign is right too.
    :param signed_zero: where the result must have the ideal one's sign. Elsewhere -0 equals +0.
    """

    ideal: Array
    low: Array
    high: Array
    may_flush: Array
    signed_zero: Array

    @classmethod
    def between(
        cls, ideal: Array, low: Array, high: Array, may_flush: ArrayLike = False
    ) -> "Allowed":
        """An interval around each ideal result.

        :param ideal: the exact results.
        :param low: the lower ends.
        :param high: the upper ends.
        :param may_flush: where zero is right too.
        """
        nowhere = np.broadcast_to(False, ideal.shape)
        return cls(ideal, low, high, np.broadcast_to(may_flush, ideal.shape), nowhere)

    @classmethod
    def exactly(cls, ideal: Array, may_flush: ArrayLike = False) -> "Allowed":
        """The ideal results alone.

        :param ideal: the exact results.
        :param may_flush: where zero is right too.
        """
        return cls.between(ideal, ideal, ideal, may_flush)

    def with_signed_zeros(self, where: ArrayLike) -> "Allowed":
        """The same, with the sign of a zero judged in some places alone.

        :param where: a mask of those places, or False for none.
        """
        return evolve(self, signed_zero=np.broadcast_to(where, self.ideal.shape))

    def map(self, rearrange: Callable[..., Array], *others: "Allowed") -> "Allowed":
        """The same for rearranged texels: `allowed.map(lambda each: each[..., :2])`.

        :param rearrange: is called for each field, with that field of this and of the others.
        :param others: further arguments, to join several into one.
        """
        fields = (astuple(each, recurse=False) for each in (self, *others))
        return Allowed(*map(rearrange, *fields))

    def rejects(self, got: Array) -> Array:
        """A mask of the elements that are wrong.

        :param got: the driver's results.
        """
        with np.errstate(invalid="ignore"):
            right = (got >= self.low) & (got <= self.high)
            if not right.all():
                right |= np.isnan(got) & np.isnan(self.low)
                right |= self.may_flush & (got == 0)
            if self.signed_zero.any():
                right &= ~self.signed_zero | (np.signbit(got) == np.signbit(self.ideal))
        return np.asarray(~right)


def expect_allowed(got: Array, allowed: Allowed, what: str = "texels") -> None:
    """Check that every element is a right result.

    :param got: the driver's results.
    :param allowed: from `allowed_reads` or `allowed_writes`, and of the same shape.
    :param what: begins the failure's message.
    """
    with np.errstate(invalid="ignore"):
        flushed = allowed.may_flush & (got == 0)
        low, high = (np.where(flushed, 0, bound) for bound in (allowed.low, allowed.high))
        if (low < high).any():
            expect_between(got, low, high, what)
        else:
            expect_equal(got, low, what)
        if allowed.signed_zero.any():
            signs = np.copysign(1, got)
            expected = np.where(allowed.signed_zero, np.copysign(1, allowed.ideal), signs)
            expect_equal(signs, expected, f"the signs of the {what}")
