"""Turns a tree node's class into the records of `storm.wit`."""

from dataclasses import replace
from typing import Any

from wit_world.imports import declarations as wit

from .kinds import RoleOptions, ViewOptions
from .linking import Linked, View, handlers_of
from .nodes import Action, Control, Decorator, Node
from .records import FieldOptions, Id, Interface, declare_field, field

_INPUTS: tuple[str, ...] = ("input", "required")
_PORTS: tuple[str, ...] = (*_INPUTS, "output", "inout")
# The fields that the host fills in, and their ports.
_CHILD_FIELDS: dict[str, str] = {"child_count": "children", "last_child": "child"}


class NodeKind(Linked):
    def __init__(self, cls: type[Node]) -> None:
        if not (isinstance(cls, type) and issubclass(cls, Node) and cls._shape):
            raise TypeError(f"{cls!r} is in `nodes`, but is no Action, Condition, Decorator or Control")
        if cls.tick is Node.tick:
            raise TypeError(f"`{cls.__name__}` has no method `tick`")
        if handlers_of(cls, ("tick", "halt")) or issubclass(cls, Interface):
            raise TypeError(f"`{cls.__name__}` is a node, so it has no handlers or interfaces")
        if cls._sends and not issubclass(cls, Action):
            raise TypeError(f"`{cls.__name__}` has `sends`, but only an Action makes requests")
        super().__init__(cls, list(cls._sends))
        self.has_children: bool = issubclass(cls, Decorator | Control)
        # Its memory and its outputs, which go back to the host.
        self._written: set[str] = set()
        # Those that are not also ports.
        self._plain_views: list[View] = []
        self.record.extras.append(("node", cls._shape))
        self._add_members()
        if self.has_children:
            for name, port in _CHILD_FIELDS.items():
                self._add_field(name, int, field(), port)
        self._require_free_names([*self.record.fields, *self._plain_views])
        cls._writable = frozenset(self._written)
        self._declare()
        if self.record.guards or self.record.gestures:
            raise TypeError(f"`{cls.__name__}` is a node, so it has no guards or gestures")

    def _add_member(self, name: str, hint: Any, options: Any) -> None:
        label: str = f"`{name}` of `{self.cls.__name__}`"
        if isinstance(options, RoleOptions | ViewOptions):
            return self._add_seen(label, name, hint, options)
        port: str | None = None
        if isinstance(options, FieldOptions):
            port, options = options.port, replace(options, port=None)
            if port is not None and port not in _PORTS:
                raise TypeError(f"{label}: a port is input, required, output or inout, not `{port}`")
            if options.is_public:
                raise TypeError(f"{label}: a node has no public fields")
        self._add_field(name, hint, options, port)
        if port not in _INPUTS:
            self._written.add(name)

    def _add_seen(self, label: str, name: str, hint: Any, options: RoleOptions | ViewOptions) -> None:
        """A role is a port that holds objects, and a view of them."""
        if options.is_watched:
            raise TypeError(f"{label}: a node is called only by its tree, so it cannot `watch`")
        view: View = self._add_view(name, hint, options)
        if isinstance(options, ViewOptions):
            return self._plain_views.append(view)
        if options.port not in _INPUTS or options.sources or options.access is not wit.Access.SHARED:
            raise TypeError(f'{label} needs port="input" or port="required", and takes only `doc` besides')
        self._add_field(name, list[Id] if view.is_list else Id, field(options.doc), options.port)

    def _add_field(self, name: str, hint: Any, options: Any, port: str | None) -> None:
        declared: wit.Field = declare_field(self.cls, name, hint, options)
        self.record.fields.append(replace(declared, extras=[("port", port)] if port else []))
