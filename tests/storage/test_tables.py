import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samea.storage.tables import column, numbers, read_table, to_csv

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
        ("Results,,\n\na,b,c\n1,2,3\n", "no title above"),
        ("Results\na,b\n1,2\n", "line 2 has 2 cells"),
        ("a,b,note\n1,5,2,\n", "decimal commas"),
        ("a,b\n1\n", "line 2 has 1 cells"),
        ("a,a\n1,2\n", "'a' twice"),
        ('a,b\n1,"2\n3,4\n', "quotation mark"),
        ("a;b\n1.234;2\n", "'1.234' may have"),
        ('a,b\n"1,234",2\n', "'1,234' may have"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_table_in_doubt_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


@pytest.mark.parametrize("cell", ["1.234", "1.234,5", "1 234,5", "5 kg", "(3)", "3-", "#DIV/0!", "1_000"])
def test_a_doubtful_cell_is_never_a_number(read, cell):
    with pytest.raises(ValueError, match="line 4, column 'b'"):
        numbers(read(f"a;b\n0,5;2,5\n\n1;{cell}\n")["b"])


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
