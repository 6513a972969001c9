"""A short, seeded pass of each fuzz target, which needs no fuzzer."""

import random

import pytest

from tests.fuzz.targets import TARGETS

ROUNDS = 30


def mutated(target, rng):
    text = rng.choice(target.seeds)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(target.words) + text[start + rng.randrange(4) :]
    return text


@pytest.mark.parametrize("name", TARGETS)
def test_no_parser_crashes(name):
    target, rng = TARGETS[name], random.Random(0)
    for seed in target.seeds:
        target.run(seed.encode())
    for _ in range(ROUNDS):
        target.run(mutated(target, rng).encode())
