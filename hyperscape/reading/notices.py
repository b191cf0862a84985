"""What the server's messages mean. Most outcomes of work are reported only as English."""

from hyperscape.packets import Meaning

# The first phrase that a message contains decides.
_PHRASES = (
    ("You fail to gather", Meaning.GATHER_MISSED),
    ("You get some", Meaning.GATHER_HIT),
    ("You swing your", Meaning.GATHER_STARTED),
    ("You attempt to catch", Meaning.GATHER_STARTED),
    ("You start gathering", Meaning.GATHER_STARTED),
    ("You hit ", Meaning.STRUCK),
    (" hits you ", Meaning.WOUNDED),
    ("is depleted", Meaning.DEPLETED),
    ("Move closer", Meaning.OUT_OF_REACH),
    ("You need to be closer", Meaning.OUT_OF_REACH),
    ("standing on the resource", Meaning.OUT_OF_REACH),
    ("Resource not found", Meaning.OUT_OF_REACH),
    ("spot has moved", Meaning.OUT_OF_REACH),
    ("You need", Meaning.UNQUALIFIED),
    ("You have run out of", Meaning.UNQUALIFIED),
    ("You don't have the", Meaning.UNQUALIFIED),
    ("You have nothing to cook", Meaning.UNQUALIFIED),
    ("inventory is too full", Meaning.BAG_FULL),
    ("inventory is full", Meaning.BAG_FULL),
    ("Inventory is full", Meaning.BAG_FULL),
)


def meaning_of(text: str, *, error: bool) -> Meaning | None:
    """None for a message that tells a bot nothing."""
    for phrase, meaning in _PHRASES:
        if phrase in text:
            return meaning
    return Meaning.ERROR if error else None
