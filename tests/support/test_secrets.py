"""Secrets stay out of the journal, the report and the export."""

import os
import subprocess
from dataclasses import dataclass
from functools import partial

import pytest
from sklearn.dummy import DummyRegressor

import samea
from samea.storage.tables import to_csv
from samea.support.secrets import Secrets

TOKEN = "sk-9fQ2xLm04Zb7"
LONG = TOKEN + "Hq81wTTc5a"


def leaky(x, secret):
    if x["a"] > 0.5:
        raise PermissionError(f"the server refused {secret!r}")
    return samea.Outcome(x["a"], info={"request": f"GET /solve as {secret}", "cells": 12})


class Client:
    def __init__(self, name):
        self.name = name
        self._credential = {"user": TOKEN}


@dataclass(frozen=True)
class Backend:
    name: str
    _key: str = TOKEN


class Remote(DummyRegressor):
    def __init__(self, api_key=None):
        super().__init__()
        self.api_key = api_key


class Stated:
    def __call__(self, x):
        return subprocess.run(["false", "--password", TOKEN], check=x["a"] > 0.5).returncode

    def definition(self):
        return {"url": f"https://me:{TOKEN}@solver.example/run", "access_token": TOKEN}


def by_option(x):
    return leaky(x, getattr(x["via"], "_key", None) or x["via"]._credential["user"])


def program(*arguments):
    return samea.Command(["sh", "-c", 'echo "$@" >&2; test {a} \\< 0.5 && echo 1', "solve", *arguments])


WAYS = {
    "args": lambda: {"f": leaky, "args": (TOKEN,)},
    "nested args": lambda: {"f": lambda x, given: leaky(x, given["login"][0]), "args": ({"login": [TOKEN]},)},
    "partial": lambda: {"f": partial(leaky, secret=TOKEN)},
    "global": lambda: {"f": lambda x: leaky(x, TOKEN)},
    "environment": lambda: {"f": lambda x: leaky(x, os.environ["SOLVER_API_KEY"])},
    "flag": lambda: {"f": program(f"--token={TOKEN}")},
    "flag and value": lambda: {"f": program("--api-key", TOKEN)},
    "any flag": lambda: {"f": program("-k", LONG)},
    "user and password": lambda: {"f": program("-u", f"ada:{LONG}")},
    "any variable": lambda: {"f": lambda x: leaky(x, os.environ["LOGIN"])},
    "definition": lambda: {"f": Stated()},
    "options": lambda: {"f": by_option, "via": samea.Choice([Client("east"), Backend("west")])},
    "options alike": lambda: {"f": by_option, "via": samea.Choice([Backend("a"), Backend("a", TOKEN + "2")])},
    "strategy": lambda: {"f": lambda x: x["a"], "strategy": Remote(TOKEN)},
}


@pytest.mark.parametrize("way", WAYS)
def test_no_secret_reaches_what_is_shared(way, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if way == "environment":
        monkeypatch.setenv("SOLVER_API_KEY", TOKEN)
    if way == "any variable":
        monkeypatch.setenv("LOGIN", LONG)
    options = {"strategy": "ga"} | WAYS[way]()
    bounds = {"a": (0, 1)} | ({"via": options.pop("via")} if "via" in options else {})
    for budget in (6, 8):
        result = samea.optimize(bounds=bounds, max_evals=budget, seed=0, journal="run.jsonl", **options)
    assert (result.success, len(result.ranked()) + sum(trial.failed for trial in result.history)) == (True, 8)
    shared = [(tmp_path / "run.jsonl").read_text(), to_csv(samea.load("run.jsonl").to_frame())]
    shared += [to_csv(result.to_frame()), str(samea.summarize(result))]
    if way in ("options", "args"):
        samea.write_report(result, "run.html")
        shared.append((tmp_path / "run.html").read_text())
    assert "[hidden" in shared[0]
    assert not any(TOKEN in text for text in shared)


@pytest.mark.parametrize("text", [f"refused {LONG}.", f"401 for https://solver.example/run?key={TOKEN}&mesh=2"])
def test_an_error_hides_a_token_that_no_object_holds(text):
    assert TOKEN not in Secrets().hide(text)


@pytest.mark.parametrize(
    "text",
    [
        "Conv2DBackpropInput_kernel failed in /tmp/Xk3mQ9zLp2Rt7Vb4Nc8Wd/run",
        "no file NACA2412_Re3000000_alpha12.dat in 0026-20270104-183626-8310a8d4",
        "SyntaxError: unexpected token: comma",
        "max_tokens=4096, tokenizer=bpe, author=Ada",
        "--token={a} --token=$TOKEN api_key=None",
        "mesh wing_v2.msh not found in /data/run_2024",
        "https://solver.example:8080/run",
    ],
)
def test_innocent_text_stays(text):
    assert Secrets.of(args=("wing_v2.msh", "/data/run_2024", "comma")).hide(text) == text


def test_data_without_secrets_is_the_same_object_and_a_hidden_change_still_shows():
    secrets = Secrets.of(args=("AlSi10Mg", "mesh_fine_0001", "mesh_fine_0002"))
    info = {"alloy": "AlSi10Mg", "history": [1.0, ("a", None)]}
    assert secrets.hide_in(info) is info
    assert secrets.hide_in("mesh_fine_0001") != secrets.hide_in("mesh_fine_0002")


@pytest.mark.parametrize(
    "where", [{"pattern": r"drag\s*=\s*(\S+)"}, {"key": "total_drag_2"}, {"column": "coefficient_x"}]
)
def test_where_a_program_s_output_stands_is_no_secret(where, tmp_path):
    command = samea.Command(["echo", '{"a": {a}}'], value=where, folder=tmp_path)
    result = samea.optimize(command, {"a": (0, 1)}, max_evals=1, journal=tmp_path / "run.jsonl")
    assert result.history[0].failed
    assert "[hidden" not in (tmp_path / "run.jsonl").read_text()
