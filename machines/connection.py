"""Getting into the world, and back into it after any close that we did not ask for."""

from hsm import State
from hyperscape.events import Evicted
from hyperscape.packets import CharacterCreated, EntryApproved, EntryRejected, LoginRefused, Welcome
from hyperscape.requests import CreateCharacter, EnterWorld
from states.messages import Connect, Disconnect, Disconnected, GaveUp, Resume, Trouble
from states.mind import Mind
from states.task import blame
from states.tries import count_try, reset_tries

LOGIN_LIMIT = 45.0
"""A cold server takes 13 s to send its snapshot, and 12 s more to betray its version."""
LONGEST_BACK_OFF = 30.0
COMBAT_LINGER = 12.0
"""Ten seconds after a drop in combat the server removes the character, even if it is back."""
STEADY = 60.0
FIRST_LOGIN_TRIES = 6
"""They outlast the 20 s for which a dead socket still holds its character."""
FINAL_CLOSE_CODES = (4001, 4002, 4003, 4004)
_LOGIN = "login"


def connection_region(online: State[Mind]) -> State[Mind]:
    connection = State[Mind]("connection")
    offline = connection.state("offline", fold=True)
    trying = offline.state("trying")
    connecting = trying.state("connecting", enter=(count_try(_LOGIN), connect))
    entering = trying.state("entering")
    selecting = entering.state("selecting")
    creating = entering.state("creating", enter=create_character)
    requesting = entering.state("requesting", enter=enter_world)
    dropped = offline.state("dropped", enter=disconnect)
    backing_off = offline.state("backing_off", enter=report_loss)
    refused = offline.state("refused", enter=report_refusal)
    connection.add(online)

    connecting.on(Welcome, to=entering)
    selecting.always(when=has_character, to=requesting)
    selecting.always(when=may_create, to=creating)
    selecting.always(do=(blame("the account has no such character"), disconnect), to=refused)
    creating.on(CharacterCreated, to=requesting)
    requesting.on(EntryApproved, when=is_our_character, do=count_login, to=online)
    requesting.on((EntryApproved, EntryRejected), do=note_cause, to=dropped)
    trying.after(LOGIN_LIMIT, do=blame("the server did not let us in"), to=dropped)
    for connected in (trying, online):
        connected.on(
            (LoginRefused, Disconnected), when=is_final, do=(note_cause, disconnect), to=refused
        )
        connected.on((Disconnected, Evicted), do=note_cause, to=dropped)
    online.after(STEADY, do=reset_tries(_LOGIN))
    dropped.always(when=never_got_in, to=refused)
    dropped.always(to=backing_off)
    backing_off.after(back_off, to=trying)
    refused.on(Resume, do=reset_tries(_LOGIN), to=trying)
    return connection


def has_character(mind: Mind) -> bool:
    """The account has the character that we are to play."""
    return _character(mind) is not None


def may_create(mind: Mind) -> bool:
    """No particular character was asked for."""
    return mind.settings.character is None


def is_our_character(mind: Mind, approved: EntryApproved) -> bool:
    """Soon after a drop, the server resumes the account's last character, whichever we ask for."""
    return approved.character == _character(mind)


def is_final(mind: Mind, loss: LoginRefused | Disconnected) -> bool:
    """It is a ban, a bad token, an unknown character or an unknown version."""
    return isinstance(loss, LoginRefused) or loss.code in FINAL_CLOSE_CODES


def never_got_in(mind: Mind) -> bool:
    """The very first login has failed for good, and someone is there to be told."""
    if mind.logins or mind.settings.patient:
        return False
    return not mind.world.version or mind.tries[_LOGIN] >= FIRST_LOGIN_TRIES


def back_off(mind: Mind) -> float:
    longest = min(LONGEST_BACK_OFF, 2.0 ** min(mind.tries[_LOGIN], 8))
    was_fighting = mind.now - mind.world.blow.time < COMBAT_LINGER
    return mind.dice.uniform(longest / 2, longest) + (COMBAT_LINGER if was_fighting else 0)


def connect(mind: Mind) -> None:
    mind.send(Connect())


def disconnect(mind: Mind) -> None:
    mind.send(Disconnect())


def create_character(mind: Mind) -> None:
    mind.send(CreateCharacter(mind.settings.name))


def enter_world(mind: Mind) -> None:
    mind.send(EnterWorld(_character(mind) or ""))


def count_login(mind: Mind) -> None:
    mind.logins += 1


def note_cause(mind: Mind, cause: object) -> None:
    match cause:
        case LoginRefused() | Disconnected():
            mind.problem = cause.reason
        case EntryRejected():
            mind.problem = f"the server refused entry: {cause.reason}"
        case EntryApproved():
            mind.problem = "the server resumed another character of the account"
        case _:
            mind.problem = "the server no longer answers for the character"


def report_loss(mind: Mind) -> None:
    mind.send(Trouble(f"disconnected: {mind.problem}"))


def report_refusal(mind: Mind) -> None:
    mind.send(GaveUp(mind.problem))


def _character(mind: Mind) -> str | None:
    """The one asked for by id; else the one of our name; else the account's first."""
    wanted, name = mind.settings.character, mind.settings.name
    allowed = [c for c in mind.world.characters if wanted in (None, c.id)]
    return min(allowed, key=lambda character: character.name != name).id if allowed else None
