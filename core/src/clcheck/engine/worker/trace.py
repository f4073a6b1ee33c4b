"""Built-in plugin: `--trace`."""

import os
from functools import partial
from typing import Any

from clcheck.cl.api import Api, Entry, Made
from clcheck.cl.constants import name_of
from clcheck.config import Config, Options
from clcheck.hookspecs import hookimpl


def clcheck_options(options: Options) -> None:
    options.add(
        "--trace",
        action="store_true",
        affects_results=False,
        help="log each raw call, with its arguments and result, in the case's output",
    )


@hookimpl(trylast=True)
def clcheck_wrap_api(api: Api, config: Config) -> None:
    if config.option.trace:
        for name in api.signatures:
            api.wraps(name)(partial(_traced, name))


def _traced(name: str, inner: Entry, *arguments: int) -> Any:
    # In two writes, so that the log of a crash ends with the call that crashed.
    shown = ", ".join(str(value) if value < 0x900 else hex(value) for value in arguments)
    os.write(2, f"{name}({shown})".encode())
    answer = inner(*arguments)
    if isinstance(answer, Made):
        os.write(2, f" = {answer.handle:#x}, {name_of(answer.code)}\n".encode())
    else:
        os.write(2, f" = {name_of(answer)}\n".encode())
    return answer
