"""Payloads to typed packets: one reader for each packet that a bot needs.

A reader gives None when its payload tells a bot nothing, and raises `Malformed` when it has the
wrong shape. Each lists the fields that known servers send, so that new ones can be counted.
"""

from hyperscape.reading import character, login, world
from hyperscape.reading.registry import READERS

__all__ = ["READERS", "character", "login", "world"]  # importing a module registers its readers
