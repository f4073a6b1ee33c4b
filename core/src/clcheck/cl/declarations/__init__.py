"""Reads declarations: Khronos's registry for the generator, and a vendor's at run time."""

from importlib import import_module
from pathlib import Path

from clcheck.cl.khronos import KHRONOS
from clcheck.cl.registry import Registry
from clcheck.cl.signatures import signatures_of


def read_declarations(source: str | Path) -> Registry:
    """A vendor's extension, for `Api.include`. It may use Khronos's types and constants.

    ```
    ACME = read_declarations("cl_int clResetCountersACME(cl_device_id device, cl_uint mask);")
    ```

    :param source: a file, or its text: a fragment in the format of cl.xml, or a C header.
    """
    is_file = isinstance(source, Path)
    text = Path(source).read_text("utf-8-sig", errors="replace") if is_file else str(source)
    origin = str(source) if is_file else "<declarations>"
    # The parsers take longer to import than the whole registry, and most processes need neither.
    if text.lstrip().startswith("<"):
        read = import_module(f"{__name__}.registry_xml").read_xml
    else:
        read = import_module(f"{__name__}.c_header").read_c
    declared: Registry = read(text, origin, KHRONOS)
    try:
        signatures_of(KHRONOS | declared, list(declared.functions))
    except ValueError as problem:  # now, and not in each worker
        raise ValueError(f"{origin}: {problem}") from None
    return declared
