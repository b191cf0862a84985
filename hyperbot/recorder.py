"""Records a bot's frames, as `--record` does."""

from typing import Literal

from hyperbot.session import Session, Watcher
from hyperscape.traces import TraceWriter


class Recorder(Watcher):
    def __init__(self, writer: TraceWriter) -> None:
        self._writer = writer

    def on_attach(self, session: Session) -> None:
        self._session = session
        if session.token:
            self._writer.hide(session.token)

    def on_frame(self, direction: Literal["in", "out"], frame: bytes | str, now: float) -> None:
        self._writer.write(now, direction, frame, self._session.connection.table)
