import datetime

import openpyxl
import pandas as pd
import pytest

from samea.storage.tables import numbers, read_table
from samea.storage.tables.workbook import to_workbook

TABLE = [["span", "alloy", "value"], [8.5, 7075, 1.234], [10, "steel", "-1,5"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.xlsx"


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": TABLE},
        {"data": [["Tunnel"], [], ["Run", 3], *([None, *row] for row in [TABLE[0], ["m", None, "N"], *TABLE[1:]])]},
        {"notes": [["Rig", 2], ["alloy", "see the data"]], "data": TABLE},
    ],
)
def test_a_workbook_reads_like_a_clean_table(path, sheets):
    workbook(**sheets).save(path)
    table = read_table(path, text=["alloy"], expected=["span"])
    assert table.to_numpy().tolist() == [[8.5, "7075", 1.234], [10, "steel", -1.5]]


def test_two_worksheets_that_fit_are_named_unless_one_is_hidden(path):
    book = workbook(old=TABLE, new=TABLE[:2])
    book.save(path)
    with pytest.raises(ValueError, match="'old' and 'new'"):
        read_table(path)
    book["old"].sheet_state = "hidden"
    book.save(path)
    assert len(read_table(path)) == 1


def test_a_csv_file_that_was_saved_as_a_workbook_loses_its_guarding_apostrophes(path):
    workbook(data=[["sign", "value"], ["'+", 1]]).save(path)
    assert read_table(path)["sign"].item() == "+"


def test_a_merged_cell_holds_for_all_its_rows(path):
    book = workbook(data=TABLE)
    book["data"].merge_cells("A2:A3")
    book.save(path)
    assert list(read_table(path)["span"]) == [8.5, 8.5]


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (0.52, "0%", "52%"),
        (datetime.date(2024, 5, 1), "d.m", "2024-05-01"),
        ("=A2*2", "General", "no saved result"),
        ("#DIV/0!", "General", "#DIV/0!"),
        (True, "General", "True"),
    ],
)
def test_a_cell_that_is_not_plainly_a_number_is_named(path, value, style, shown):
    book = workbook(data=TABLE)
    book["data"]["C2"] = value
    book["data"]["C2"].number_format = style
    book.save(path)
    with pytest.raises(ValueError, match=f"row 2, column 'value': .*{shown}"):
        numbers(read_table(path)["value"])


@pytest.mark.parametrize(("name", "cause"), [("table.xlsx", "no .xlsx workbook"), ("table.ods", "as .xlsx")])
def test_another_kind_of_file_is_refused_with_the_remedy(tmp_path, name, cause):
    (tmp_path / name).write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match=cause):
        read_table(tmp_path / name)


def test_text_that_is_written_stays_text(path):
    texts = ["=1+1", "#N/A", "007", "-x", "1e5"]
    path.write_bytes(to_workbook(pd.DataFrame({"=name": texts, "value": [0.1, 2, None, 4, 5]})))
    cells = openpyxl.load_workbook(path).active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=name", *texts]]
