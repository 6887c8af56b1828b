import json

import pytest
from typer.testing import CliRunner

import samea
from samea.cli.app import app


def explain(*arguments):
    return CliRunner().invoke(app, ["explain", *map(str, arguments)])


def test_it_prints_the_explanation_as_text_or_as_strict_json(tmp_path):
    def cost(x):
        return samea.Outcome(x["span"] ** 2 + 3 * (x["kind"] is not None), [1 - x["span"]])

    bounds = {"span": (0, 3), "kind": samea.Choice([None, (8, 8)])}
    result = samea.optimize(cost, bounds, max_evals=50, seed=1, journal=tmp_path / "run.jsonl")
    assert explain(tmp_path / "run.jsonl").stdout.strip() == str(samea.explain(result))
    fields = json.loads(explain(tmp_path / "run.jsonl", "--json").stdout, parse_constant=pytest.fail)
    assert fields["constraints"][0]["name"] == "constraints[0]"
    assert fields["constraints"][0]["price"] == pytest.approx(2, rel=0.05)
    assert fields["stderr"] == {"span": None, "kind": None}
    assert "LeastSquares" in fields["withheld"]["stderr"]


def test_a_run_with_no_answer_ends_with_code_1(tmp_path):
    with samea.Optimizer([(0, 1)], journal=tmp_path / "run.jsonl") as optimizer:
        optimizer.tell(*optimizer.ask(), None)
    ended = explain(tmp_path / "run.jsonl")
    assert ended.exit_code == 1
    assert "no trial has succeeded" in ended.output
