import enum
import math
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

import samea
from samea.storage.journal.definition import definition
from samea.support.labels import label


@pytest.fixture
def run(tmp_path):
    return partial(samea.optimize, bounds=[(0, 1)], strategy="ga", max_evals=3, journal=tmp_path / "run.jsonl")


def f(x, offset=0):
    return x[0] + offset


def renamed(x, offset=0):
    return x[0] + offset


class Solver:
    def __init__(self, mesh):
        self.mesh = mesh

    def __call__(self, x):
        return x[0]

    def definition(self):
        return {"mesh": self.mesh, "cells": (1, 2)}


@pytest.mark.parametrize(
    ("before", "after", "part"),
    [
        ({"f": f}, {"f": renamed}, "function"),
        ({"f": lambda x: x[0]}, {"f": lambda x: -x[0]}, "source"),
        ({"f": eval("lambda x: 1")}, {"f": eval("lambda x: 2")}, "source"),
        ({"f": f, "args": (1,)}, {"f": f, "args": (2,)}, "args"),
        ({"f": f}, {"f": f, "args": (2,)}, "args"),
        ({"f": partial(f, offset=1)}, {"f": partial(f, offset=2)}, "bound arguments"),
        ({"f": Solver("coarse")}, {"f": Solver("fine")}, "mesh"),
    ],
)
def test_old_values_do_not_answer_a_new_question(run, tmp_path, before, after, part):
    run(**before)
    assert run(**before, max_evals=4).nfev == 4
    content = (tmp_path / "run.jsonl").read_bytes()
    with pytest.raises(samea.JournalError, match=rf"its {part} .*new journal.*keep_trials"):
        run(**after)
    assert (tmp_path / "run.jsonl").read_bytes() == content
    assert run(**after, keep_trials=True).nfev == 4
    assert run(**after, max_evals=5).nfev == 5


def test_an_optimizer_in_between_does_not_forget_the_function(run, tmp_path):
    run(f)
    with samea.Optimizer([(0, 1)], journal=tmp_path / "run.jsonl") as optimizer:
        optimizer.tell(*optimizer.ask(), 1.0)
    with pytest.raises(samea.JournalError, match="its function"):
        run(renamed)


@pytest.mark.parametrize("bounds", [[(0, 1)] * 2, {"span": (0, 1)}, [samea.Choice([0, 1])]])
def test_other_variables_are_refused(run, bounds):
    run(f)
    with pytest.raises(samea.JournalError, match="other variables"):
        run(f, bounds=bounds, keep_trials=True)


def test_comments_and_docstrings_are_not_part_of_the_source():
    plain = definition(globals()["f"])

    def f(x, offset=0):
        """Now with a docstring."""
        return x[0] + offset  # And a comment.

    assert definition(f) == plain


@pytest.mark.parametrize(
    "make",
    [
        lambda n: np.arange(10_000) == n,
        lambda n: pd.DataFrame({"a": [n]}),
        lambda n: {"lock": threading.Lock(), "n": n},
        lambda n: {n, "a", "b"},
        Solver,
    ],
)
def test_args_count_by_their_content(make):
    assert definition(f, (make(5000),)) == definition(f, (make(5000),)) != definition(f, (make(5001),))


def test_choices_and_names_may_be_reordered_or_added(run, tmp_path):
    options = [(8, 8), None, math.sin, 1, True, "1"]
    first = run(len, bounds={"a": samea.Choice(options), "b": (0, 1)}, max_evals=30)
    second = run(len, bounds={"b": (0, 1), "a": samea.Choice(["new", *reversed(options)])}, max_evals=35)
    assert all(old.x["a"] is new.x["a"] and old.x == new.x for old, new in zip(first.history, second.history))
    assert samea.load(tmp_path / "run.jsonl").variables["a"].options == ("new", "1", True, 1, "sin", None, "(8, 8)")


def test_labels_hold_no_address():
    options = [
        Solver("fine"),
        enum.Enum("Alloy", "STEEL").STEEL,
        lambda x: x + 1,
        np.float32(0.5),
        {"b", "a"},
        math.inf,
    ]
    assert list(map(label, options)) == [
        "Solver({'mesh': 'fine'})",
        "Alloy.STEEL",
        "lambda x: x + 1",
        0.5,
        "{'a', 'b'}",
        "inf",
    ]


def test_options_with_one_label_are_refused(run):
    with pytest.raises(ValueError, match="variable kind: a journal stores each option by its name or repr"):
        run(len, bounds={"kind": samea.Choice([object(), object()])})


def test_a_change_is_shown_from_what_to_what(run):
    run(Solver("coarse"))
    with pytest.raises(samea.JournalError, match="its mesh was 'coarse' and is now 'fine'"):
        run(Solver("fine"))
