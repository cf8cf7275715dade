"""Gathers all that one batch sends."""

from typing import Any

from wit_world.imports.columns import Column, Messages
from wit_world.imports.declarations import Scalar

from . import columns
from .records import Id, Message

# The row that sends it, its place in the order, its target and its arguments.
Letter = tuple[int, int, Id, dict[str, Any]]


class Outbox:
    def __init__(self, owner: str, sends: list[type[Message]]) -> None:
        self._owner: str = owner
        self._letters: dict[type[Message], list[Letter]] = {message: [] for message in sends}
        self._signatures: list[type[Message]] = sends
        self._sent: int = 0

    def add(self, row: int, target: Id, message: Message) -> None:
        letters: list[Letter] | None = self._letters.get(type(message))
        if letters is None:
            raise TypeError(f"{message!r} is not an instance of a class in the `sends` of `{self._owner}`")
        # Lists are copied, since the sender may go on to change them.
        values: dict[str, Any] = {name: _copied(value) for name, value in vars(message).items()}
        letters.append((row, self._sent, target, values))
        self._sent += 1

    def finish(self) -> list[Messages]:
        return [self._group(message, letters) for message, letters in self._letters.items() if letters]

    def _group(self, message: type[Message], letters: list[Letter]) -> Messages:
        rows, order, targets, values = map(list, zip(*letters))
        columns.require(f"the target of `{message.__name__}`", Scalar.OBJECT, targets)
        arguments: list[Column] = [
            columns.write(message.__name__, field, [sent[field.name] for sent in values])
            for field in message._signature.parameters
        ]
        return Messages(self._signatures.index(message), rows, order, targets, arguments)


def _copied(value: Any) -> Any:
    return [_copied(item) for item in value] if type(value) is list else value
