"""Faults in the atomic functions."""

from clcheck.testing import miscompile, redefine
from faults import fault


def in_both_spaces(api, name, overload):
    """Redefine a 1.x function. The overload has SPACE and TYPE for the pointer's."""
    texts = (
        overload.replace("SPACE", space).replace("TYPE", type)
        for space in ("global", "local")
        for type in ("int", "uint")
    )
    redefine(api, name, "\n".join(texts))


@fault("language.atomics.atomic.add.int", driver="rusticl")
def add_is_not_atomic(api):
    """atomic_add is a plain load and store, on a device whose lanes run in step."""
    body = "TYPE old = *p; *p = as_TYPE(as_uint(old) + as_uint(a)); return old;"
    in_both_spaces(api, "atomic_add", f"TYPE FAULTY(volatile SPACE TYPE *p, TYPE a) {{ {body} }}")


@fault("language.atomics.atomic.max.int", driver="rusticl")
def max_ignores_the_sign(api):
    """atomic_max compares ints as unsigned."""
    body = "return atomic_max((volatile SPACE uint *)p, (uint)a);"
    in_both_spaces(api, "atomic_max", f"TYPE FAULTY(volatile SPACE TYPE *p, TYPE a) {{ {body} }}")


@fault("language.atomics.atom.inc.long")
def increment_without_carry(api):
    """atom_inc of a long changes only the lower half."""
    body = "long old = atom_inc(p); if ((int)old == -1) atom_sub(p, 1L << 32); return old;"
    overloads = (f"long FAULTY(volatile {s} long *p) {{ {body} }}" for s in ("global", "local"))
    redefine(api, "atom_inc", "\n".join(overloads))


@fault("language.atomics.c11.compare_exchange_strong.float")
def comparison_always_says_true(api):
    """atomic_compare_exchange_strong returns true, also where it has not exchanged."""
    miscompile(
        api, "ok = atomic_compare_exchange_strong(", "ok = 1 | atomic_compare_exchange_strong("
    )


@fault("language.atomics.ordering.flag_lock.acquire_release")
def flag_is_never_cleared(api):
    """atomic_flag_clear sets the flag."""
    miscompile(api, "atomic_flag_clear_explicit", "atomic_flag_test_and_set_explicit")
