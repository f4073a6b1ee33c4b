"""Built-in plugin: `--trace`."""

import os
from collections import deque
from typing import Any

from clcheck.cl.api import Api, Entry
from clcheck.cl.decoding import Decoder, copy_memory
from clcheck.config import Config, Options
from clcheck.hookspecs import hookimpl

_MOST_HELD = 64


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
        tracer = _Tracer(api)
        api._listeners.append(tracer.hold)
        api.wraps_all(tracer.traced)


class _Tracer:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._decoder = Decoder(api.registry)
        # A wrapper sees only addresses. While these are held, an address can mean nothing else.
        self._held: deque[object] = deque(maxlen=_MOST_HELD)

    def hold(self, objects: list[object]) -> None:
        self._held.extend(each for each in objects if copy_memory([each]))

    def traced(self, name: str, inner: Entry, *arguments: int) -> Any:
        decoder, signature, held = self._decoder, self._api.signatures[name], list(self._held)
        decoder.registry = self._api.registry
        # In two writes, so that the log of a crash ends with the call that crashed.
        os.write(2, decoder.call(name, signature, arguments, copy_memory(held)).encode())
        answer = inner(*arguments)
        os.write(2, f"{decoder.answer(signature, arguments, answer, copy_memory(held))}\n".encode())
        return answer
