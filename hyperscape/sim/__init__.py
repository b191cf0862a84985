"""A simulated Hyperscape server: the February version's bytes and rules, in virtual time."""

from hyperscape.sim.faults import Faults
from hyperscape.sim.layout import CENTRAL_HAVEN, Layout, Site
from hyperscape.sim.server import EPOCH, SimServer
from hyperscape.sim.stage import Puppet
from hyperscape.sim.wire import Hangup

__all__ = ["CENTRAL_HAVEN", "EPOCH", "Faults", "Hangup", "Layout", "Puppet", "SimServer", "Site"]
