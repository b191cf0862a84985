import json

from hypothesis import given, settings

from hsm import Machine
from tests.hsm.random_charts import charts, inputs
from tests.hsm.reference import EndlessError, Reference, ordered


def feed(machine, item):
    machine.advance(machine.now + item) if isinstance(item, int) else machine.send(item)


def compare(chart, items, between=lambda machine: machine):
    try:
        reference = Reference(chart, [])
        machine = Machine(chart, [])
        for item in items:
            feed(reference, item)
            machine = between(machine)
            feed(machine, item)
            assert machine.context == reference.context
            assert list(machine.active) == ordered(reference.active)
            assert machine.finished == reference.finished
            assert sorted(time for _, time in machine.deadlines) == sorted(
                reference.timers.values()
            )
    except EndlessError:
        return  # everything up to the loop has been compared


@settings(max_examples=2 * settings().max_examples)
@given(charts(), inputs)
def test_random_charts_behave_as_the_standard_says(chart, items):
    compare(chart, items)
    compare(chart, items[::-1])  # on plans that another machine left


@settings(max_examples=settings().max_examples // 3)
@given(charts(max_plans=5), inputs)
def test_a_plan_table_that_keeps_overflowing_changes_nothing(chart, items):
    compare(chart, items)


@given(charts(), inputs)
def test_saving_and_restoring_at_every_step_changes_nothing(chart, items):
    def reload(machine):
        return Machine.restore(chart, machine.context, json.loads(json.dumps(machine.save())))

    compare(chart, items, between=reload)
