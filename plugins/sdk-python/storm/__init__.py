"""Write Storm plugins in Python. This is all that a plugin imports.

Storm keeps the declared fields between calls, and nothing else. Numbers are in SI units and °C.
"""

from .context import TICK, Context, Hit, Queries
from .declaration import Declaration, Parameter
from .description import Plugin
from .events import Arrived, Blocked, ChildEnded, Ended, RelationEnded, RelationStarted
from .kinds import Capacity, Relation, handles, role, view
from .nodes import Action, Condition, Control, Decorator
from .records import NONE, Id, Interface, Message, Vector, field
from .standard import Anything, Body, Hand, Humanoid, SetSwitch, Switch
from .turn import Answer, Cue, Status, Turn

__all__: list[str] = [
    "NONE", "TICK", "Action", "Answer", "Anything", "Arrived", "Blocked", "Body", "Capacity", "ChildEnded",
    "Condition", "Context", "Control", "Cue", "Declaration", "Decorator", "Ended", "Hand", "Hit", "Humanoid",
    "Id", "Interface", "Message", "Parameter", "Plugin", "Queries", "Relation", "RelationEnded",
    "RelationStarted", "SetSwitch", "Status", "Switch", "Turn", "Vector", "field", "handles", "role", "view",
]
