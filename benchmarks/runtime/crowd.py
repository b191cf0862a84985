"""Many bots in one simulated world, once all of them are in it.

Everyone hears everyone else, as on a real server, so frames grow with the square of the bots and
the time for each frame is what should stay level. `hyperbot sim` would spread a thousand logins
over eight minutes, which is why this drives the simulation itself.
"""

import resource
import time

from benchmarks.runtime.figures import rounded
from benchmarks.runtime.processes import MAXRSS_MB
from hyperbot.scorecard import Scorecard
from hyperbot.session import Session
from hyperbot.simulation import Simulation
from hyperscape.sim import Hangup, SimServer
from states import Settings

LOGINS_SECONDS, LOGIN_LIMIT = 3, 60
BOT_SECONDS, LEAST_SECONDS = 3000, 3


class _CountingServer(SimServer):
    frames = 0

    def advance(self, now: float) -> list[tuple[int, bytes | Hangup]]:
        deliveries = super().advance(now)
        self.frames += len(deliveries)
        return deliveries


def figures(bots: int) -> dict[str, float]:
    """`peak_mb` is that of this process, so measure the smaller crowds first."""
    server = _CountingServer()
    simulation, sessions = Simulation(server), []
    for number in range(bots):
        settings = Settings(name=f"Bot{number}", patient=True)
        now = LOGINS_SECONDS * number / bots
        sessions.append(Session(settings, epoch=server.epoch, watchers=[Scorecard()], now=now))
        simulation.add(sessions[-1])
    while not all(session.agent.online for session in sessions):
        if simulation.now > LOGIN_LIMIT:
            raise RuntimeError(f"of {bots} bots, some never entered the world")
        simulation.run(simulation.now + 1)

    seconds = max(LEAST_SECONDS, BOT_SECONDS / bots)
    server.frames, started = 0, time.process_time()
    simulation.run(simulation.now + seconds)
    spent = time.process_time() - started
    return {
        "speedup": rounded(seconds / spent),
        "frames_per_bot_second": rounded(server.frames / seconds / bots),
        "us_per_frame": rounded(1e6 * spent / server.frames),
        "peak_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_MB),
    }
