"""The part of SCXML's executable content that the structural cases use to watch themselves.

That is arithmetic on variables, `<assign>`, `<if>` and `<send>`. It is not ECMAScript.
"""

import ast
import operator
import re
from functools import cache, reduce

import attrs

SPELLINGS = {"===": "==", "!==": "!=", "!=": "!=", "&&": " and ", "||": " or ", "!": " not "}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.And: lambda one, other: one and other,
    ast.Or: lambda one, other: one or other,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class UnsupportedError(Exception):
    """The document needs more than structure, such as scripts or other sessions."""


@attrs.define
class Session:
    """A document's context. The clock is in seconds."""

    variables: dict = attrs.field(factory=lambda: {"true": True, "false": False})
    now: float = 0
    outbox: list = attrs.field(factory=list)
    """The events that the document has sent to itself, each after its due time."""


def event_class(descriptor):
    """`a.b` is a subclass of `a`, which gives SCXML's prefix matching."""
    return _class_named(descriptor.removesuffix("*").removesuffix("."))


@cache
def _class_named(name):
    return type(name, (_class_named(name.rpartition(".")[0]),), {}) if name else object


def evaluate(text, session):
    def value(node):
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name in session.variables:
                return session.variables[name]
            case ast.UnaryOp(sign, operand):
                return OPERATORS[type(sign)](value(operand))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return OPERATORS[type(sign)](value(left), value(right))
            case ast.BoolOp(sign, operands):
                return reduce(OPERATORS[type(sign)], map(value, operands))
            case ast.Call(ast.Attribute(ast.Name("Math"), "pow"), [base, power]):
                return value(base) ** value(power)
        raise UnsupportedError(f"ECMAScript: {text}")

    try:
        return value(_parse(text))
    except SyntaxError, KeyError, TypeError:
        raise UnsupportedError(f"ECMAScript: {text}") from None


def _parse(text):
    python = re.sub("|".join(map(re.escape, SPELLINGS)), lambda sign: SPELLINGS[sign[0]], text)
    return ast.parse(python.strip(), mode="eval").body


def run(steps, session):
    for step in steps:
        attributes = set(step.keys())
        if step.tag == "assign" and step.get("location") in session.variables:
            session.variables[step.get("location")] = evaluate(step.get("expr", ""), session)
        elif step.tag == "if":
            run(_branch(step, session), session)
        elif step.tag == "send" and attributes - {"delay"} == {"event"} and not len(step):
            delay = step.get("delay", "0s")
            seconds = float(delay.rstrip("ms")) / (1000 if delay.endswith("ms") else 1)
            session.outbox.append((session.now + seconds, event_class(step.get("event"))()))
        elif step.tag == "queue":  # a <raise>, which goes ahead of all that was sent
            session.outbox.append((-1, event_class(step.get("event"))()))
        elif step.tag != "log":
            raise UnsupportedError(f"this use of <{step.tag}>")


def _branch(element, session):
    branches = [(element.get("cond"), [])]
    for step in element:
        if step.tag in ("elseif", "else"):
            branches.append((step.get("cond", "true"), []))
        else:
            branches[-1][1].append(step)
    return next((steps for condition, steps in branches if evaluate(condition, session)), [])
