"""The kit as its user meets it, with a goal that looks into the bank."""

import subprocess
import sys

import pytest
from attrs import frozen
from hypothesis import settings
from hypothesis.stateful import rule, run_state_machine_as_test

import hyperbot.testing as kit
from hyperbot.testing import (
    AgentStateMachine,
    AgentTrial,
    BreachError,
    ServeUntil,
    Start,
    check_agent,
    check_goal,
)
from hyperbot.testing.invariants import PROMISES, Promise
from hyperscape import packets
from hyperscape.events import BankUpdated
from hyperscape.requests import CloseBank, OpenBank
from machines import Bank, agent_chart
from states import LOCKED, Goal, GoalMachine, journey
from states.messages import Order, Pause
from states.places import nearest

BRIEF = settings(max_examples=5)


@frozen
class Audit(Goal):
    pass


def auditing(amend):
    """A machine that `amend` completes, well or badly. It gets the machine and its last state."""

    def build():
        audit = GoalMachine("audit", Audit)
        walking = audit.add(journey(to=lambda mind: nearest(mind, "bank")))
        looking = audit.state("looking", enter=open_bank, tags={LOCKED})
        walking.then(looking, otherwise=audit.failed)
        looking.on(BankUpdated, do=close_bank, to=audit.done)
        amend(audit, looking)
        return audit

    return build


def open_bank(mind):
    mind.send(OpenBank("bank"))


def close_bank(mind):
    mind.send(CloseBank())


@auditing
def leaves_bank_open(audit, looking):
    looking.after(5, do=close_bank, to=audit.failed)  # and no interrupt closes it


@auditing
def retries_for_ever(audit, looking):
    looking.after(5, to=looking)


@auditing
def crashes(audit, looking):
    looking.after(5, do=lambda mind: mind.world.bank["logs"], to=audit.failed)


def failure(kind, check, *arguments, **options):
    with pytest.raises(kind) as caught:
        check(*arguments, **options)
    return caught.value


def test_the_coverage_is_of_the_goals_own_states_and_names_what_was_missed():
    def build():
        audit = GoalMachine("audit", Audit)
        walking = audit.add(journey(to=lambda mind: None))
        walking.then(audit.done, otherwise=audit.failed)
        return audit

    coverage = check_goal(build, Audit(), settings=BRIEF)
    headline, state, transition = str(coverage).splitlines()
    assert headline == "3 of 4 states, 2 of 3 transitions"
    assert state.endswith(": never entered audit.done")
    assert transition.endswith(": never took audit.walking: done -> audit.done")


def test_a_breach_is_told_in_a_short_timeline_that_can_be_replayed():
    error = failure(BreachError, check_goal, leaves_bank_open, Audit())
    (timeline,) = error.__notes__
    assert str(error).startswith("B2 broke at ")
    assert len(timeline.splitlines()) < 25
    assert "enters  audit.looking, locked" in timeline

    printed = {name: getattr(kit, name) for name in kit.__all__} | globals()
    exec(timeline[timeline.index("start = ") :], printed)
    assert printed["script"][-1] == Pause()
    trial = AgentTrial(printed["start"], chart=agent_chart(leaves_bank_open))
    assert failure(BreachError, trial.play, printed["script"]).breach == error.breach


def test_retrying_for_ever_under_the_lock_is_a_breach():
    promises = [promise for promise in PROMISES if promise.id != "B2"]
    error = failure(BreachError, check_goal, retries_for_ever, Audit(), promises=promises)
    assert str(error).endswith("audit.looking holds the lock after 300 s without progress")


def test_an_error_in_an_action_keeps_its_traceback_and_gains_the_timeline():
    with pytest.raises(TypeError) as caught:
        check_goal(crashes, Audit())
    assert caught.traceback[-1].name == "<lambda>"
    assert "script = [Order(Audit()), Serve(" in caught.value.__notes__[-1]


def test_random_play_checks_a_promise_of_ones_own_and_shrinks_its_breach():
    class NeverBanks(Promise):
        id = "X1"

        def on_traffic(self, item):
            return "it opened the bank" if isinstance(item, OpenBank) else None

    start = Start(coins=500, level=20)
    error = failure(BreachError, check_agent, goals=[Bank()], start=start, promises=[NeverBanks])
    assert (error.breach.id, error.breach.message) == ("X1", "it opened the bank")
    *_, start, script = error.__notes__[0].splitlines()
    assert start == "start = Start()"
    assert script.count("), ") <= 2


def test_the_state_machine_takes_rules_of_ones_own():
    styles = []

    class WithStyle(AgentStateMachine):
        @rule()
        def restyle(self):
            self.upset(3, packets.StyleChanged("odd"))
            styles.append(self.trial.agent.mind.world.style)

    run_state_machine_as_test(WithStyle, settings=settings(max_examples=10, stateful_step_count=9))
    assert set(styles) == {"odd"}


@pytest.mark.parametrize("goals", [(), (Bank(),), (Audit,)])
def test_the_goals_must_be_the_machines_own(goals):
    with pytest.raises(TypeError, match=r"give the goals to order: Audit\(...\)"):
        check_goal(crashes, *goals)


@pytest.mark.parametrize(
    ("slip", "complaint"),
    [
        (lambda: Start(quests="done"), "'quests' must be in"),
        (lambda: Start(absent="bank"), "'absent' must be <class 'tuple'>"),
        (lambda: AgentTrial().play([Pause]), r"write Pause\(\)"),
    ],
)
def test_a_slip_that_would_quietly_test_nothing_is_refused(slip, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        slip()


def test_waiting_for_a_state_that_never_comes_says_so():
    with pytest.raises(AssertionError, match="the agent never got to 'walking'"):
        AgentTrial().play([Pause(), Order(Bank()), ServeUntil("walking")])


def test_a_bot_and_its_monitor_run_without_hypothesis_and_the_kit_says_how_to_get_it():
    program = (
        "import sys; sys.modules['hypothesis'] = None\n"
        "from hyperbot import Bot, cli\n"
        "from hyperbot.testing.invariants import Monitor\n"
        "print('imported')\n"
        "from hyperbot.testing import check_goal"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "imported\n"
    assert "testing extra: run pip install" in result.stderr.rpartition("ImportError")[2]
