"""Keeps names as text, whatever they hold."""

import re


def printable(text: str) -> str:
    """The text on one line, with control characters spelt out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def for_markdown(text: str) -> str:
    """The text with everything escaped that Markdown or HTML could take as markup."""
    markup = r"[\\`*<>\[\]|&~$]|(?<![^\W_])_|_(?![^\W_])"  # an underscore within a word is safe
    return re.sub(markup, lambda found: f"&#{ord(found[0])};", printable(text))
