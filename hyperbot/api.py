"""Where the names of `hyperbot` come from."""

from hyperbot.bot import Bot as Bot
from hyperbot.driver import Chooser as Chooser
from hyperbot.errors import BotError as BotError
from hyperbot.errors import BotStopped as BotStopped
from hyperbot.errors import ConfigError as ConfigError
from hyperbot.errors import LoginError as LoginError
from hyperbot.errors import StateError as StateError
from hyperbot.news import Feed as Feed
from hyperbot.news import StateChange as StateChange
from hyperbot.news import Ticket as Ticket
from hyperbot.session import Session as Session
from hyperbot.session import Watcher as Watcher
from hyperbot.status import Status as Status
from states import Settings as Settings
from states.messages import Answer as Answer
from states.messages import Decided as Decided
from states.messages import GaveUp as GaveUp
from states.messages import GoalEnded as GoalEnded
from states.messages import Outcome as Outcome
from states.messages import Question as Question
from states.messages import Trouble as Trouble
