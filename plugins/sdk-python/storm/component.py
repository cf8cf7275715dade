"""The component's entry. All but the calls runs in the build, so a wrong declaration fails there."""

import importlib
import sys
from contextlib import redirect_stderr, redirect_stdout

from wit_world import exports
from wit_world.imports.columns import Batch, Outcome
from wit_world.imports.declarations import Description

from . import batches, determinism
from .description import Plugin, describe
from .linking import Kind
from .node_linking import NodeKind
from .reporting import Output, reporting

# The build would otherwise leave caches among the plugin's sources.
sys.dont_write_bytecode = True
determinism.enforce()
_OUTPUT: Output = Output()
# The real streams come back if this fails, for the build to show why.
with redirect_stdout(_OUTPUT), redirect_stderr(_OUTPUT):
    _PLUGIN: object = getattr(importlib.import_module("plugin"), "PLUGIN", None)
    if not isinstance(_PLUGIN, Plugin):
        raise TypeError("plugin.py must set PLUGIN = Plugin(name=..., version=..., kinds=[...])")
    _KINDS: list[Kind] = [Kind(cls) for cls in _PLUGIN.kinds]
    _NODES: list[NodeKind] = [NodeKind(cls) for cls in _PLUGIN.nodes]
    _DESCRIPTION: Description = describe(_PLUGIN, [*_KINDS, *_NODES])
sys.stdout = sys.stderr = _OUTPUT
_OUTPUT.connect()


class Behavior(exports.Behavior):
    def describe(self) -> Description:
        with reporting(_OUTPUT):
            _OUTPUT.write(_OUTPUT.early)
            return _DESCRIPTION

    def step(self, kind: int, batch: Batch) -> Outcome:
        with reporting(_OUTPUT):
            if kind >= len(_KINDS):
                return batches.tick(_NODES[kind - len(_KINDS)], batch)
            return batches.step(_KINDS[kind], batch)

    def check(self, kind: int, batch: Batch) -> list[int]:
        with reporting(_OUTPUT):
            return batches.check(_KINDS[kind], batch)
