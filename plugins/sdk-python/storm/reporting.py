"""Carries what a plugin prints, and what it throws, to the host's log."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import NoReturn

from wit_world.imports import host

_OWN_FOLDER: str = os.path.dirname(__file__)
# The build mounts the project as a folder of the root.
_PROJECT: str = os.path.dirname(os.path.dirname(_OWN_FOLDER)) + "/"


def _log(level: host.Level, text: str) -> None:
    host.log(level, text.encode(errors="replace").decode())


class Output(io.TextIOBase):
    """Stands in for standard output. Modules load in the build, with no host, so their lines wait."""

    def __init__(self) -> None:
        self.early: str = ""
        self._is_connected: bool = False
        self._pending: str = ""

    def connect(self) -> None:
        self.early, self._pending, self._is_connected = self._pending, "", True

    def write(self, text: str) -> int:
        self._pending += text
        if self._is_connected:
            *lines, self._pending = self._pending.split("\n")
            for line in lines:
                _log(host.Level.INFO, line)
        return len(text)

    def end_line(self) -> None:
        if self._pending:
            self.write("\n")


class _NoFiles:
    """Looking for a module on disk would trap without a word."""

    @staticmethod
    def find_spec(name: str, *_places: object) -> NoReturn:
        raise ImportError(f"`{name}` is not in the component: import it at the top of a module")


@contextmanager
def reporting(output: Output) -> Iterator[None]:
    """A trap carries no message, so the message goes ahead through the log."""
    sys.meta_path = [_NoFiles]
    try:
        yield
    except BaseException as error:
        output.end_line()
        _log(host.Level.ERROR, f"it threw {type(error).__name__}{_place(error.__traceback__)}: {error}")
        os.abort()
    output.end_line()


def _place(trace: TracebackType | None) -> str:
    """The innermost line of the plugin's own code."""
    place: str = ""
    while trace is not None:
        file: str = trace.tb_frame.f_code.co_filename
        if file.startswith(_PROJECT) and not file.startswith(_OWN_FOLDER):
            place = f" at {file.removeprefix(_PROJECT)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return place
