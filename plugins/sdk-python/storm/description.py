"""What a plugin exports, and the description that the host gets of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache
from typing import Any, Union, get_args, get_origin, get_type_hints

from wit_world.imports import declarations as wit

from .kinds import Capacity, Relation
from .linking import Linked
from .nodes import Node
from .records import Interface

_hints_of: Callable[[type], dict[str, Any]] = cache(get_type_hints)


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """What `plugin.py` assigns to `PLUGIN`. `interfaces` are those that it defines, not those it uses."""

    name: str
    version: str
    doc: str = ""
    interfaces: Sequence[type[Interface]] = ()
    kinds: Sequence[type[Capacity | Relation]] = ()
    nodes: Sequence[type[Node]] = ()


def describe(plugin: Plugin, kinds: list[Linked]) -> wit.Description:
    protocols: list[wit.Protocol] = [interface._protocol for interface in plugin.interfaces]
    protocols += [kind.protocol for kind in kinds if kind.protocol]
    records: list[wit.Kind] = [kind.record for kind in kinds]
    description: wit.Description = wit.Description(
        plugin.name, plugin.version, plugin.doc, protocols, records, []
    )
    _require_type(description, wit.Description, "", "the plugin")
    return description


def _require_type(value: Any, hint: Any, owner: str, name: str) -> None:
    """The bindings trap without a word on a value of the wrong type, so all are checked in the build."""
    choices: tuple[Any, ...] = get_args(hint) if get_origin(hint) is Union else (hint,)
    found: Any = next((one for one in choices if isinstance(value, get_origin(one) or one)), None)
    if found is None:
        raise TypeError(f"{owner}`{name}` must be of type {choices[0].__name__}, not {value!r}")
    if is_dataclass(value):
        if hasattr(value, "name") and found is not wit.Description:
            owner += f"{found.__name__.lower()} `{value.name}`: "
        for part, part_hint in _hints_of(found).items():
            _require_type(getattr(value, part), part_hint, owner, part)
    elif isinstance(value, list | tuple):
        for item in value:
            _require_type(item, get_args(found)[0], owner, name)
