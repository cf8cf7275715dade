"""Write Storm plugins in Python. This is all that a plugin imports.

Storm keeps the declared fields between calls, and nothing else. Numbers are in SI units and °C.
"""

from .context import TICK, Context, Hit, Queries
from .declaration import Declaration, Parameter
from .events import Arrived, Blocked, ChildEnded, Ended, RelationEnded, RelationStarted
from .kinds import Capacity, Plugin, Relation, handles, role, view
from .records import NONE, Id, Interface, Message, Vector, field
from .standard import Anything, Body, Hand, Humanoid, SetSwitch, Switch

__all__: list[str] = [
    "NONE", "TICK", "Anything", "Arrived", "Blocked", "Body", "Capacity", "ChildEnded", "Context",
    "Declaration", "Ended", "Hand", "Hit", "Humanoid", "Id", "Interface", "Message", "Parameter", "Plugin",
    "Queries", "Relation", "RelationEnded", "RelationStarted", "SetSwitch", "Switch", "Vector", "field",
    "handles", "role", "view",
]
