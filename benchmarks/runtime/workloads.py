"""What `benchmarks.commands` runs in processes of their own, each at any multiple of its size."""

from functools import partial

from attrs import make_class

from examples.own_goal import Patrol, patrol_machine
from hsm import Chart
from machines import agent_chart
from states import GoalMachine, Mind


def tenfold_chart() -> Chart[Mind]:
    """The agent, with so many further goals that it has ten times its states."""
    usual = len(agent_chart().states)
    each = len(agent_chart(patrol_machine).states) - usual
    return agent_chart(*(partial(_patrol, number) for number in range(9 * usual // each)))


def _patrol(number: int) -> GoalMachine:
    machine = patrol_machine()
    machine.name = f"patrol{number}"
    machine.goals = (make_class(f"Patrol{number}", [], bases=(Patrol,), frozen=True),)
    return machine


def check_goal(examples: int) -> None:
    import hypothesis

    from hyperbot import testing

    settings = hypothesis.settings(max_examples=examples, derandomize=True, database=None)
    testing.check_goal(patrol_machine, Patrol(laps=2), settings=settings)


def check_agent(examples: int) -> None:
    import hypothesis

    from hyperbot import testing

    settings = hypothesis.settings(max_examples=examples, derandomize=True, database=None)
    testing.check_agent(settings=settings)
