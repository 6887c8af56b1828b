import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samea
from samea.evaluation.command.formats import as_written, spell


def test_what_a_program_reads_in_twenty_characters_is_what_is_recorded():
    command = samea.Command(["printf", "%.20s", "{a}"])
    bounds = {"a": samea.Real(1e-9, 1e-8, log=True)}
    result = samea.optimize(command, bounds, max_evals=8, seed=0, x0={"a": 3.682514363063224e-09})
    assert result.history[0].value == 3.68251436306322e-09
    assert [trial.x["a"] for trial in result.history] == [trial.value for trial in result.history]


@pytest.mark.parametrize("spec", [".4f", "10.3E", ">8", "+.2g"])
def test_a_formatted_number_is_recorded_as_written_and_stays_in_bounds(spec):
    command = samea.Command(["echo", f"{{b:{spec}}}"])
    options = {"seed": 0, "journal": "run.jsonl", "x0": {"b": 1 / 30}}
    samea.optimize(command, {"b": (1 / 30, 2 / 3)}, max_evals=6, **options)
    history = samea.optimize(command, {"b": (1 / 30, 2 / 3)}, max_evals=12, **options).history
    assert len({trial.value for trial in history}) == 12
    assert all(1 / 30 <= trial.x["b"] == trial.value <= 2 / 3 for trial in samea.load("run.jsonl").history)


def test_a_run_ends_when_a_coarse_format_has_no_value_left():
    result = samea.optimize(samea.Command(["echo", "{b:.1f}"]), {"b": (0, 0.3)}, max_evals=9, seed=0)
    assert sorted(trial.value for trial in result.history) == [0, 0.1, 0.2, 0.3]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.floats(-1e200, 1e200), st.sets(st.sampled_from(["", ".3f", ".5e", ".2g", ">12"]), min_size=1))
def test_every_format_of_a_variable_writes_its_recorded_value(number, specs):
    recorded = as_written("b", samea.Real(-1e200, 1e200), specs).rounded(number)
    assert {float(spell(recorded, spec)) for spec in specs} == {recorded}
    assert len(spell(recorded)) <= 20 or "" not in specs


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [(7, "03d", "007"), (90.0, "d", "90"), (4, ".1f", "4.0"), ("ab", ">4", "  ab"), (1 / 3, ">6", "0.3333")],
)
def test_formats_are_pythons(value, spec, text):
    assert spell(value, spec) == text


@pytest.mark.parametrize(
    ("variable", "spec", "cause"),
    [
        (samea.Real(0, 1, step=0.25), ".1f", "0.25 would be written as 0.2"),
        (samea.Integer(0, 5000), ".3g", "would be written as"),
        (samea.Choice([0.5, 0.125]), ".2f", "0.125 would be written as 0.12"),
        (samea.Choice(["steel", "wood"]), ".2f", "Unknown format code"),
        (samea.Real(1e-7, 1e-6), ".4f", "too few digits"),
        (samea.Real(0, 1e4), "8.4f", "wider than its field"),
        (samea.Real(0, 9), "d", "Use .0f"),
        (samea.Real(0, 1e4), ",.2f", "a format such as"),
        (samea.Real(0, 1), ".1%", "a format such as"),
    ],
)
def test_a_format_that_would_change_the_design_is_refused(variable, spec, cause):
    with pytest.raises(ValueError, match=f"cannot write the variable b: .*{cause}"):
        samea.optimize(samea.Command(["echo", f"{{b:{spec}}}"]), {"b": variable})
