"""The requests that an operation is tried with, as changes to its sample."""

import os
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from unittest import SkipTest

import hypothesis
from hypothesis.errors import Unsatisfiable
from samples import Sample
from schemathesis import Case, GenerationMode

SEED = int(os.environ.get("SCHEMA_SEED", "1"))
EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "3"))
# Most types of the document are any string or any number, so generators seldom come here.
NUMBERS = [0, -1, 2**31, 2**32 - 1, 2**53, 2**63 - 1, 2**64 - 1, 1e300]
TEXTS = ["", "\0", "a\r\nb", "é" * 300, "a" * 5000, "9999-12-31T23:59:59Z", str(2**64 - 1)]

Change = Callable[[Sample], Sample]


def changes(operation: Any, sample: Sample) -> Iterator[Change]:
    chance = random.Random(f"{SEED} {operation.label}")

    def some(many: list[Any], most: int) -> list[Any]:
        return chance.sample(many, min(len(many), most))

    yield lambda it: replace(it, headers={**it.headers, "Authorization": "Bearer wrong"})
    yield lambda it: replace(it, query={**it.query, "unknown": "1"})
    yield from some(list(extremes(operation, sample)), 8 * EXAMPLES)
    generated = some(boundaries(operation), 3 * EXAMPLES)
    generated += drawn(operation, GenerationMode.POSITIVE)
    # Any string is valid in a path, and Schemathesis takes most of a second to find that out.
    if operation.body or operation.query or operation.headers:
        generated += drawn(operation, GenerationMode.NEGATIVE)
    for case in generated:
        # With a path of its own, a request seldom gets past 404.
        own_path = some(sorted(case.path_parameters), int(chance.random() < 0.25))
        yield partial(as_generated, case, own_path)
        # One generated field among sound ones gets further than many.
        if isinstance(case.body, dict) and isinstance(sample.body, dict):
            for name in some(list(case.body), 1):
                yield partial(with_field, (name,), case.body[name])


def boundaries(operation: Any) -> list[Case[Any]]:
    """Schemathesis's coverage phase, without the methods that the operation does not have."""
    cases = operation.schema.iter_coverage_cases(
        operation,
        generation_modes=list(GenerationMode),
        generation_config=operation.schema.config.generation,
    )
    return [it for it in cases if it.method.lower() == operation.method.lower()]


def drawn(operation: Any, mode: GenerationMode) -> list[Case[Any]]:
    """Its fuzzing phase."""
    cases: list[Case[Any]] = []

    @hypothesis.seed(f"{SEED} {operation.label}")
    @hypothesis.settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(mode))
    def keep(case: Case[Any]) -> None:
        cases.append(case)

    # No body is invalid for an operation that takes any bytes.
    with suppress(*([Unsatisfiable, SkipTest] if mode == GenerationMode.NEGATIVE else [])):
        keep()
    return cases


def as_generated(case: Case[Any], own_path: list[str], sample: Sample) -> Sample:
    path = sample.path | {name: case.path_parameters[name] for name in own_path}
    return Sample(path, case.body, dict(case.query), {**sample.headers, **case.headers})


def extremes(operation: Any, sample: Sample) -> Iterator[Change]:
    for parameter in operation.definition.raw.get("parameters", []):
        name, place = parameter["name"], parameter["in"]
        values = NUMBERS if "integer" in parameter["schema"].get("type", "") else TEXTS
        if place != "header" and name != "workspace":
            yield from (partial(with_parameter, place, name, it) for it in values if it != "")
    for keys, value in leaves(sample.body):
        match value:
            case bool():
                yield partial(with_field, keys, not value)
            case int() | float():
                yield from (partial(with_field, keys, it) for it in NUMBERS)
            case str():
                yield from (partial(with_field, keys, it) for it in TEXTS)


def leaves(value: Any, keys: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*keys, key))
    else:
        yield keys, value


def with_parameter(place: str, name: str, value: Any, sample: Sample) -> Sample:
    return replace(sample, **{place: getattr(sample, place) | {name: value}})


def with_field(keys: tuple[Any, ...], value: Any, sample: Sample) -> Sample:
    def changed(whole: Any, keys: tuple[Any, ...]) -> Any:
        copy = whole.copy()
        copy[keys[0]] = changed(whole[keys[0]], keys[1:]) if keys[1:] else value
        return copy

    return replace(sample, body=changed(sample.body, keys))
