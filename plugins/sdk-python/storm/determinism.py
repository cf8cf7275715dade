"""Takes away the clocks and the unseeded chance that would make runs differ."""

import datetime
import os
import random
import time
from collections.abc import Callable
from typing import Any, NoReturn

_CLOCKS: tuple[str, ...] = (
    "time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime",
)


def _forbidden(name: str, instead: str) -> Callable[..., NoReturn]:
    def refuse(*_arguments: object, **_options: object) -> NoReturn:
        raise RuntimeError(f"{name} would make runs differ: use {instead}")

    return refuse


def _needing_argument(original: Callable[..., Any], position: int, refuse: Callable[[], NoReturn]) -> Any:
    """For a function that turns to the clock, or to entropy, only when an argument is left out."""

    def guarded(*arguments: object, **options: object) -> Any:
        is_given: bool = bool(options) or (len(arguments) > position and arguments[position] is not None)
        return original(*arguments, **options) if is_given else refuse()

    return guarded


class _Date(datetime.date):
    today = _forbidden("date.today()", "cx.tick")


class _DateTime(datetime.datetime, _Date):
    now = utcnow = today = _forbidden("datetime.now()", "cx.tick")


def enforce() -> None:
    for name in random.__all__:
        if not isinstance(getattr(random, name), type):
            setattr(random, name, _forbidden(f"random.{name}()", "cx.random()"))
    unseeded: Callable[[], NoReturn] = _forbidden("Random() without a seed", "cx.random()")
    random.Random.seed = _needing_argument(random.Random.seed, 1, unseeded)
    os.urandom = random._urandom = _forbidden("os.urandom()", "cx.random()")
    for name in (*_CLOCKS, *(f"{clock}_ns" for clock in _CLOCKS)):
        setattr(time, name, _forbidden(f"time.{name}()", "cx.tick"))
    for name, position in {"gmtime": 0, "localtime": 0, "ctime": 0, "asctime": 0, "strftime": 1}.items():
        refuse: Callable[[], NoReturn] = _forbidden(f"time.{name}() of the present", "cx.tick")
        setattr(time, name, _needing_argument(getattr(time, name), position, refuse))
    time.sleep = _forbidden("time.sleep()", "cx.wake_in()")
    datetime.date, datetime.datetime = _Date, _DateTime
