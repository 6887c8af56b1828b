from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import samea
from samea.storage.tables import read_table, write_table

JOURNAL = Path("lab.jsonl")
OWN = {"heat": 80.3, "dose": 2.0, "salt": "KCl", "yield": 45, "purity": 96}


@pytest.fixture(params=["sheet.csv", "sheet.xlsx"])
def path(request):
    return Path(request.param)


@pytest.fixture
def rows(cli, lab, path):
    """Six trials as they come back, the first four with results."""
    cli("ask", lab, "-n", 6, "-o", path)
    rows = read_table(path, text=["salt"]).to_dict("records")
    for row in rows[:4]:
        row |= {"yield": 50 + row["id"], "purity": 96}
    return rows


@pytest.fixture
def hand_in(cli, lab, path):
    def hand_in(rows, *options, code=0):
        write_table(pd.DataFrame(rows, dtype=object), path)
        return cli("tell", lab, path, *options, code=code)

    return hand_in


def yields():
    return {trial.id: trial.value for trial in samea.load(JOURNAL).history}


def test_a_sheet_has_empty_result_columns_and_its_text_stays_text(cli, lab):
    cli("ask", lab, "-n", 12, "-o", "sheet.xlsx")
    header, *body = openpyxl.load_workbook("sheet.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == [
        "id",
        "heat",
        "dose",
        "salt",
        "yield",
        "purity",
        "failed",
        "notes",
        "study",
    ]
    assert {(row[3].value, row[3].data_type) for row in body} == {("KCl", "s"), ("007", "s"), ("=salt", "s")}
    assert {cell.value for row in body for cell in row[4:8]} == {None}
    cli("ask", lab, "--pending", "-o", "sheet.csv")
    lines = Path("sheet.csv").read_text().splitlines()[1:]
    assert all(line.split(",")[1].isdigit() and ",=" not in line for line in lines)


def test_a_sheet_comes_back_partly_filled_sorted_changed_and_with_more_on_it(rows, hand_in):
    reached = rows[1]["heat"] + 0.2
    rows[1] |= {"heat": reached, "notes": "=oven drifted"}
    rows[2] |= {"failed": "spilt", "yield": None, "purity": None}
    rows[3]["purity"] = None
    filled = [{"Operator": "AB"} | dict(reversed(row.items())) for row in [*rows[::-1], OWN]]
    assert "waits for purity" in hand_in([*filled, {"Operator": "Rig cleaned afterwards"}]).stdout
    result = samea.load(JOURNAL)
    assert yields() == {0: 50, 1: 51, 2: None, 6: 45}
    assert (result.x["heat"], result.best.info) == (reached, {"notes": "=oven drifted"})
    assert [trial.id for trial in result.pending] == [3, 4, 5]


def test_the_same_sheet_twice_is_harmless_and_it_can_be_filled_further(rows, hand_in):
    rows[0]["dose"] = 2.45
    rows[1]["failed"] = "spilt"
    hand_in([*rows, OWN, OWN])
    before = JOURNAL.read_bytes()
    assert "6 in already" in hand_in([OWN, *rows, OWN]).stdout
    assert JOURNAL.read_bytes() == before
    rows[5] |= {"yield": 9, "purity": 9}
    hand_in([*rows, OWN, OWN, OWN])
    assert yields() == {0: 50, 1: None, 2: 52, 3: 53, 5: 9, 6: 45, 7: 45, 8: 45}


@pytest.mark.parametrize("place", [0, -1])
@pytest.mark.parametrize("change", [{"yield": 52.5}, {"dose": 2.45}, {"failed": "contaminated"}])
def test_a_change_needs_the_word(rows, hand_in, place, change):
    rows.append(dict(OWN))
    hand_in(rows)
    before = JOURNAL.read_bytes()
    rows[place] |= change
    assert "pass --replace" in hand_in(rows, code=2).stderr
    assert JOURNAL.read_bytes() == before
    assert "1 corrected" in hand_in(rows, "--replace").stdout
    assert "5 in already" in hand_in(rows).stdout
    assert len(yields()) == 5


def test_a_withdrawn_result_stays_out_when_its_sheet_comes_again(cli, lab, rows, hand_in):
    hand_in([*rows, OWN])
    cli("withdraw", lab, 0, 5, 6)
    hand_in([*rows, OWN], "--replace")
    assert list(yields()) == [1, 2, 3]
    rows[5] |= {"yield": 9, "purity": 9}
    assert "was withdrawn" in hand_in(rows, code=2).stderr


def test_a_control_on_a_later_sheet_is_a_repeat(rows, hand_in):
    hand_in([*rows[:2], OWN])
    hand_in([*rows[2:], OWN | {"yield": 46}])
    assert (yields()[6], yields()[7]) == (45, 46)


def test_rows_that_lost_their_ids_are_known_by_their_settings(rows, hand_in):
    for _ in range(2):
        hand_in([row | {"id": None} for row in rows])
        assert yields() == {0: 50, 1: 51, 2: 52, 3: 53}


def test_an_output_that_the_question_does_not_use_can_follow_later(lab, rows, hand_in):
    lab.write_text(lab.read_text() + 'outputs = ["yield", "purity", "colour"]')
    hand_in(rows)
    rows[3]["colour"] = 7
    hand_in(rows)
    assert samea.load(JOURNAL).outputs["colour"] == 7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"yield": "52 %"}, "5, column 'yield': '52 %' is not a number"),
        ({"salt": "KC1"}, "5, column 'salt': 'KC1' is not one of"),
        ({"dose": "2.453.217"}, "5, column 'dose': 2.45322e+06 is nowhere near"),
        ({"id": 77}, "5: trial 77 was never asked for"),
        ({"id": 1.5}, "5, column 'id'"),
        ({"id": 0}, "5 are both trial 0"),
        ({"id": None, "dose": None}, "5: a measurement that was not asked for needs all its settings"),
        ({"study": "qwerty"}, "5 was asked for in another study"),
    ],
)
def test_one_bad_cell_is_named_and_nothing_is_entered(rows, hand_in, change, cause):
    before = JOURNAL.read_bytes()
    rows[3] |= change
    assert cause in hand_in(rows, code=2).stderr
    assert JOURNAL.read_bytes() == before


def test_a_sheet_of_which_only_the_ids_were_sorted_is_refused(rows, hand_in):
    assert "part of the sheet" in hand_in([row | {"id": 5 - row["id"]} for row in rows], code=2).stderr


def test_a_csv_file_as_a_german_excel_saves_it_changes_no_setting(cli, lab):
    asked = cli("ask", lab, "-n", 9, "--csv").stdout.splitlines()[1:]
    lines = ["sep=;", "Run 3;;;;;", "ID;Heat (°C);Dose;Salt;Yield;Purity", ";;ml;;%;%"]
    for number, heat, dose, salt in (line.split(",") for line in asked):
        lines.append(f"{number};{heat};{float(dose):.7g};{salt.lstrip('0')};50.5;96".replace(".", ","))
    Path("sheet.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert cli("tell", lab, "sheet.csv").stdout == "Rows of sheet.csv: 9 entered.\n"
    assert set(yields().values()) == {50.5}


@pytest.mark.parametrize("entry", [{"yield": 52}, {"notes": "first"}, {"dose": 2.45}])
def test_ask_never_overwrites_what_was_entered_on_a_sheet(cli, lab, path, entry):
    for _ in range(2):
        cli("ask", lab, "-o", path)
    write_table(read_table(path, text=["salt"]).assign(**entry), path)
    before = path.read_bytes()
    assert "another --output" in cli("ask", lab, "-o", path, code=2).stderr
    assert path.read_bytes() == before
    assert len(samea.load(JOURNAL).pending) == 2


@pytest.mark.parametrize(
    ("objective", "results", "value"),
    [
        ("", {"value": 3, "constraints[0]": -1}, 3),
        ("observed.notes = [1, 2]", {"y.notes[0]": 1, "y.notes[1]": 5}, 9),
        ("observed = [1, 2]", {"y[0]": 1, "y[1]": 5}, 9),
    ],
)
def test_plain_values_arrays_and_clashing_names_go_round(cli, objective, results, value):
    Path("lab.toml").write_text(f"[variables]\nid = [0, 1]\nvalue = [0, 1]\n[objective]\n{objective}")
    for name in ("first.csv", "second.csv"):
        cli("ask", "lab.toml", "-o", name)
        table = read_table(name)
        write_table(table.assign(**results), Path(name))
        cli("tell", "lab.toml", name)
    assert set(results) < set(table.columns)
    assert yields() == {0: value, 1: value}
