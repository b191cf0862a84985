"""The core under asyncio and `websockets`: python examples/asyncio_bot.py ws://127.0.0.1:5555/ws

A `Session` does no I/O. Its host gives it frames and the time, and carries out its effects.
This host needs `pip install websockets`.
"""

import asyncio
import sys
import time
from collections import deque

import websockets

from hyperbot import GaveUp, GoalEnded, Session, Settings, Watcher
from machines import Bank
from states.messages import Connect, Disconnect, Order, Report


class Ending(Watcher):
    report: Report | None = None

    def on_report(self, report: Report, now: float) -> None:
        if isinstance(report, GaveUp) or (isinstance(report, GoalEnded) and report.ticket == 1):
            self.report = report


async def main(url: str) -> None:
    now, ending, socket = asyncio.get_running_loop().time, Ending(), None
    session = Session(Settings(name="Ben"), epoch=time.time() - now(), now=now(), watchers=[ending])
    effects = deque(session.handle(Order(Bank(), ticket=1), now()))
    while not ending.report:
        try:
            match effects.popleft() if effects else None:
                case Connect():
                    socket = await websockets.connect(session.address(url))
                case Disconnect() if socket:
                    await socket.close()
                    socket = None
                case bytes(frame) if socket:
                    await socket.send(frame)
                case None:
                    async with asyncio.timeout_at(session.next_deadline):
                        frame = await (socket.recv() if socket else asyncio.Future())
                    effects += session.receive(frame, now())
        except TimeoutError:
            effects += session.advance(now())
        except (OSError, websockets.WebSocketException) as error:
            socket = None
            effects += session.closed(type(error).__name__, now())
    print(ending.report)
    if socket:
        await socket.close()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
