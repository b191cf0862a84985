"""The game: its wire format, its facts, and the world as one character sees it."""
