import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samea.storage.tables import column, column_of_text, numbers, read_table, to_csv

CLEAN = "span,alloy,ribs,value\n8.5,é,4,1.234\n10.25,steel,12,-150\n"
ROWS = [[8.5, "é", 4, 1.234], [10.25, "steel", 12, -150]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", "   ").replace("\n", " \n  "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        "\n" + CLEAN.replace("\n", "\n,,,\n  \n"),
        CLEAN.replace("é", "e\u0301").replace("-150", "\u22121.5D+02"),
        'span,alloy,ribs,value\n"8,5",é,4,"1,234"\n"10,25",steel,12,-150',
        ",span,alloy,ribs,value\n0,8.5,é,4,1.234\n1,10.25,steel,12,-150\n",
        "Wind tunnel, run 3; May\n\n" + CLEAN,
        "Results,,,\nOperator,Ann,,\nTemperature,21.5,,\n,,,\n" + CLEAN,
        "Notes: one, two, three, four, five\nsee 1, 2, 3\n" + CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "# made by NumPy\n# " + CLEAN.replace(",", " ") + "# 2 rows\n",
        CLEAN.replace("value\n", "value\nm,,1/s,kN\n"),
        CLEAN.replace("value\n", "value\n[m],[-],[-],[N]\n"),
        CLEAN.replace("value\n", "value\nm,name,count,N\n"),
        CLEAN + "Total,,16,-148.766\nMean,,8,-74\n\nMeasured on the new rig,,,\n",
        CLEAN.replace("\n10", "\nspan,alloy,ribs,value\n10"),
        CLEAN.replace("\n", ",\n").replace("1.234,", "1.234,checked twice"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    table = read(content)
    assert list(table.columns) == ["span", "alloy", "ribs", "value"]
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("1,2\n3,4\n", "line 1 holds only numbers"),
        ("a,,c\n1,2,3\n", "line 2 has a number in a column that has no name"),
        ("a,b\nsteel,1\nwood;2\noak,3\n", "line 3 has 1 cells"),
        ("a,b,note\n1,5,2,\n", "decimal commas"),
        ("a,b\n1\n", "line 2 has 1 cells"),
        ("a,a\n1,2\n", "'a' twice"),
        ('a,b\n1,"2\n3,4\n', "quotation mark"),
        ("a;b\n1.234;2\n", "line 2, column 'a': '1.234' may have"),
        ('a,b\n"1,234",2\n', "'1,234' may have"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_table_in_doubt_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


@pytest.mark.parametrize("cell", ["1.234", "1,234.5", "12.34,5", "1 23", "5 kg", "(3)", "3-", "#DIV/0!", "1_000"])
def test_a_doubtful_cell_is_never_a_number(read, cell):
    with pytest.raises(ValueError, match="line 4, column 'b'"):
        numbers(read(f"a;b\n0,5;2,5\n\n1;{cell}\n")["b"])


@pytest.mark.parametrize("cells", ["1,234.5\t20,000", "1.234,5\t20.000", "1\xa0234,5\t20 000", "1'234.5\t20'000"])
def test_thousands_separators_are_read_where_a_cell_proves_them(read, cells):
    first, second = cells.split("\t")
    assert list(read(f"a\tb\n1\t{first}\n2\t{second}\n")["b"]) == [1234.5, 20000]


def test_an_empty_cell_is_nan_and_text_columns_keep_their_spelling(read):
    table = read("Grade,value\n007,\n1.10,2\n", text=["grade"])
    assert list(table["Grade"]) == ["007", "1.10"]
    assert math.isnan(numbers(table["value"])[0])


def test_columns_are_found_in_any_letter_case_unless_two_match(read):
    table = read("SPAN,Ab,aB\n1,2,3\n")
    assert list(column(table, "span")) == [1]
    assert list(column(table, "aB")) == [3]
    with pytest.raises(ValueError, match="only in letter case"):
        column(table, "ab")
    with pytest.raises(ValueError, match="Unknown column 'spam'"):
        column(table, "spam")


def test_a_heading_may_add_a_unit(read):
    table = read("Span (m),x[0] [kg],Grade (ISO)\n1,2,007\n", text=["grade"])
    assert [column(table, name).item() for name in ("span", "x[0]", "grade")] == [1, 2, "007"]
    with pytest.raises(ValueError, match="Unknown column 'x'"):
        column(table, "x")


def test_expected_names_tell_the_header_from_a_note_as_wide(read):
    assert list(read("Operator,Ann\nspan,value\n1,2\n", expected=["span"])["value"]) == [2]


@pytest.mark.parametrize("rows", ["steel,failed\nwood,2", "10 mm,5 N\n1,2", "max,1\nmean,2"])
def test_data_is_not_taken_for_units_or_totals(read, rows):
    assert len(read(f"a,value\n{rows}\n", text=["a"])) == 2


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("solver 2.1\n t  v\n 0  1.5\n 1  -2D+00\n", "v"),
        ("# t v\n0 1.5\n1 -2\n", "v"),
        ("0,1.5\n1,-2\n", 2),
        ("1.5\n-2\n", 1),
        ("run of 2 steps\nt v\n0 1.5\n1 -2\nall is done\n", 2),
    ],
)
def test_a_programs_table_gives_a_column_by_name_or_place(content, name):
    assert column_of_text(content, name).tolist() == [1.5, -2]


def test_text_cannot_run_as_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "@SUM(A1)", "a;-b"], "value": [-1.5, None, 1e-300]})
    assert to_csv(table) == "'=name,value\n'=1+1,-1.5\n'@SUM(A1),\na;'-b,1e-300\n"
    assert to_csv(pd.DataFrame({"note": ["fine\r=1+1"]})) == 'note\n"fine\n=1+1"\n'


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("=+-@';,\" a\n", min_size=1).filter(lambda text: text == text.strip()), st.floats(allow_nan=False))
def test_what_is_written_reads_back_exactly(tmp_path_factory, text, number):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(to_csv(pd.DataFrame({"text": [text], "number": [number]})))
    assert read_table(path, text=["text"]).to_numpy().tolist() == [[text, number]]
