"""Takes each batch apart into calls on one instance at a time."""

from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter
from typing import Any

from wit_world.imports.columns import Batch, Column, Outcome, Reading
from wit_world.imports.declarations import Field

from . import columns
from .context import Context, Queries
from .kinds import Behavior
from .linking import Kind, Linked, View
from .node_linking import NodeKind
from .outbox import Outbox
from .records import NONE, Id, Message
from .turn import Cue, DetailedAnswer, Status, Turn

# Its place in the order, its sender, the method that handles it, and the message.
Letter = tuple[int, Id, Callable[..., None], Message]


def step(kind: Kind, batch: Batch) -> Outcome:
    instances: list[Behavior] = _read_instances(kind, batch)
    inbox: dict[int, list[Letter]] = _read_inbox(kind, batch)
    outbox: Outbox = Outbox(kind.cls.__name__, kind.sends)
    cx: Context = Context(batch.tick, outbox)
    timers: list[int] = []
    for row, (instance, id, reasons) in enumerate(zip(instances, batch.objects, batch.reasons)):
        cx._begin_row(row, id, reasons)
        if cx.is_new:
            instance.start(cx)
        if reasons:
            instance.step(cx)
        if row in inbox:
            for _, cx.sender, method, message in sorted(inbox[row], key=itemgetter(0)):
                method(instance, message, cx)
        timers.append(cx._timer)
    return Outcome(_write_fields(kind, instances), timers, outbox.finish())


def tick(kind: NodeKind, batch: Batch) -> Outcome:
    instances: list[Any] = _read_instances(kind, batch)
    outbox: Outbox = Outbox(kind.cls.__name__, kind.sends)
    cx: Turn = Turn(batch.tick, kind.record, outbox)
    answers: list[int] = []
    for row, (instance, agent, reason) in enumerate(zip(instances, batch.objects, batch.reasons)):
        cx._begin_row(row, agent, reason)
        if kind.has_children:
            cx.children, cx.child = instance.child_count, instance.last_child
        if cx.cue in (Cue.HALT, Cue.STOPPING):
            answer: object = instance.halt(cx)
            answers.append(_encode(kind, "halt", Status.SUCCESS if answer is None else answer))
        else:
            answers.append(_encode(kind, "tick", instance.tick(cx)))
    return Outcome(_write_fields(kind, instances), answers, outbox.finish())


def check(kind: Kind, batch: Batch) -> list[int]:
    cx: Queries = Queries(batch.tick)
    verdicts: list[str | None] = [None, *(wording.code for wording in kind.record.wordings)]
    codes: list[str | None] = [instance.check(cx) for instance in _read_instances(kind, batch)]
    for code in codes:
        if code not in verdicts:
            raise ValueError(f"`{kind.record.name}` has no wording `{code}`")
    return list(map(verdicts.index, codes))


def _encode(kind: NodeKind, method: str, answer: object) -> int:
    if isinstance(answer, bool):
        answer = Status.SUCCESS if answer else Status.FAILURE
    if not isinstance(answer, (Status, DetailedAnswer)):
        raise TypeError(f"`{method}` of `{kind.cls.__name__}` must return a Status or a bool, not {answer!r}")
    return answer.value


def _write_fields(kind: Linked, instances: list[Any]) -> list[Column | None]:
    return [
        columns.write(kind.cls.__name__, field, list(map(attrgetter(field.name), instances)))
        if field.name in kind.cls._writable
        else None
        for field in kind.record.fields
    ]


def _read_fields(fields: list[Field], cells: list[Column]) -> dict[str, Sequence[Any]]:
    return {field.name: columns.read(field, column) for field, column in zip(fields, cells)}


def _build[Built](cls: type[Built], count: int, values: dict[str, Sequence[Any]]) -> list[Built]:
    """Makes an object for each row. It goes round `__init__` and `__setattr__`, which check authors."""
    built: list[Built] = list(map(object.__new__, [cls] * count))
    states: list[dict[str, Any]] = list(map(vars, built))
    for name, column in values.items():
        for state, value in zip(states, column):
            state[name] = value
    return built


def _read_instances(kind: Linked, batch: Batch) -> list[Any]:
    values: dict[str, Sequence[Any]] = {"id": batch.objects} | _read_fields(kind.record.fields, batch.fields)
    values |= {view.name: _read_view(view, reading) for view, reading in zip(kind.views, batch.views)}
    return _build(kind.cls, len(batch.objects), values)


def _read_view(view: View, reading: Reading) -> list[Any]:
    fields: list[Field] = view.seen._protocol.fields
    values: dict[str, Sequence[Any]] = {"id": reading.objects} | _read_fields(fields, reading.fields)
    seen: list[Any] = _build(view.seen, len(reading.objects), values)
    if view.is_list:
        return columns.split(seen, reading.ends)
    # A role that must be filled is empty only when a relation hears that it ended as the object has gone.
    zeros: dict[str, Sequence[Any]] = {
        field.name: [[] if field.is_list else columns.ZEROS[field.scalar]] for field in fields
    }
    absent: Any = None if view.is_optional else _build(view.seen, 1, {"id": [NONE]} | zeros)[0]
    return [seen[end - 1] if end > start else absent for start, end in zip([0, *reading.ends], reading.ends)]


def _read_inbox(kind: Kind, batch: Batch) -> dict[int, list[Letter]]:
    inbox: dict[int, list[Letter]] = {}
    for group in batch.inbox:
        cls, method = kind.handlers[group.signature]
        values: dict[str, Sequence[Any]] = _read_fields(cls._signature.parameters, group.arguments)
        messages: list[Message] = _build(cls, len(group.rows), values)
        for row, order, sender, message in zip(group.rows, group.order, group.peers, messages):
            inbox.setdefault(row, []).append((order, sender, method, message))
    return inbox
