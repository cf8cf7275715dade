"""An object's seeded stream: SplitMix64, so that many draws cost one question to the host."""

from wit_world.imports import host

from .records import Id

_BITS_64: int = (1 << 64) - 1


def draw(object: Id, state: int | None) -> tuple[int, float]:
    """The next state, and a number from 0 up to 1. There is no state before the first draw."""
    state = ((host.chance(object) if state is None else state) + 0x9E3779B97F4A7C15) & _BITS_64
    mixed: int = ((state ^ (state >> 30)) * 0xBF58476D1CE4E5B9) & _BITS_64
    mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & _BITS_64
    return state, ((mixed ^ (mixed >> 31)) >> 11) / (1 << 53)
