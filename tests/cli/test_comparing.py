import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import samea

MODELS = ["--model", "pr", "--model", "quadratic", "--json"]


def scores(ended):
    return {row["model"]: row["r2"] for row in json.loads(ended.stdout)}


@pytest.fixture
def table():
    a, b = np.random.default_rng(0).random((2, 40))
    alloy = np.resize(["steel", "wood"], 40)
    return pd.DataFrame({"a": a, "b": b, "alloy": alloy, "drag": a * b + (alloy == "wood")})


def test_a_table_ranks_the_models_however_it_was_saved(cli, table):
    table.to_csv("clean.csv", index=False)
    clean = scores(cli("compare", "clean.csv", "--value", "drag", *MODELS))
    assert list(clean) == ["quadratic", "pr"]
    assert clean["quadratic"] == pytest.approx(1)
    table.loc[40] = [0.5, 0.5, "wood", None]
    table.loc[0, ["alloy", "note"]] = ["Steel", "looks odd"]
    table.iloc[:, ::-1].rename(columns=str.upper).to_csv("saved.csv", sep=";", decimal=",", encoding="utf-8-sig")
    saved = cli("compare", "saved.csv", "--value", "drag", *MODELS)
    assert scores(saved) == clean
    assert "Not used: NOTE" in saved.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,drag\n1,2", "--value"),
        ("a,value\n1,2\n,3\n2,4", "line 3 has no finite number under 'a'"),
        ("a,value\n1,2\nabout 2,3", "line 3, column 'a'"),
        ("a,value\n1,2\n2,#DIV/0!", "line 3, column 'value'"),
        ("a,value\n", "needs rows"),
    ],
)
def test_a_fault_in_the_table_is_named(cli, content, cause):
    Path("table.csv").write_text(content)
    assert cause in cli("compare", "table.csv", code=2).stderr


def test_inputs_are_the_columns_that_vary_and_can_be_named(cli):
    Path("table.csv").write_text("ID,seconds,lab,kind,value\n1,5,A,x,1\n2,6,A,X,2\n3,7,A,y,4\n4,8,A,Y,3")
    arguments = ["compare", "table.csv", "--folds", 2, "--model", "rbf"]
    assert "from seconds, kind. Not used: ID, lab." in cli(*arguments).stderr
    assert "from seconds. Not" in cli(*arguments, "--input", "Seconds").stderr


def test_a_result_its_journal_and_its_export_agree(cli):
    def f(x):
        return x[0] * x[1] if x[0] < 0.9 else None

    result = samea.optimize(f, [(0, 1), (0, 5)], max_evals=30, strategy="ga", seed=0, journal="run.jsonl")
    direct = samea.compare_surrogates(result, models=["pr", "quadratic"])["r2"].to_dict()
    cli("export", "run.jsonl", "-o", "run.csv")
    assert direct["pr"] < 0.99 < direct["quadratic"]
    assert scores(cli("compare", "run.jsonl", *MODELS)) == pytest.approx(direct)
    assert scores(cli("compare", "run.csv", *MODELS)) == pytest.approx(direct)


def test_numbers_can_be_the_names_of_categories(cli, table):
    table.to_csv("words.csv", index=False)
    table.replace({"steel": "6061-T6", "wood": "7075"}).to_csv("codes.csv", index=False)
    assert "--category" in cli("compare", "codes.csv", "--value", "drag", code=2).stderr
    named = cli("compare", "codes.csv", "--value", "drag", "--category", "Alloy", *MODELS)
    assert scores(named) == scores(cli("compare", "words.csv", "--value", "drag", *MODELS))
