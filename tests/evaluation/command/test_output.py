import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samea.evaluation.command import logs
from samea.evaluation.command.output import Reading

DIGITS = r"drag\s*=\s*([\d.]+)"
WORD = r"drag\s*=\s*(\S+)"


@pytest.fixture
def read(tmp_path):
    def read(output, **where):
        (tmp_path / "stdout.txt").write_bytes(output.encode() if isinstance(output, str) else output)
        return Reading(**where).read(tmp_path)

    return read


@pytest.mark.parametrize(
    ("output", "where"),
    [
        ("step 1\n150\n\n  \n", {}),
        ("\ufeff 1.5D+02 \r\n", {}),
        (b"\xb5m\r150.", {}),
        ("0.15+003", {}),
        ('{\n"a": {"b": [1, 150]}\n}', {"key": "a.b.1"}),
        ('starting\n{"a.b": "1.5e2"}\n', {"key": "a.b"}),
        ("drag = 150\ndrag = 9", {"pattern": WORD, "match": "first"}),
        ("drag = 150\r\n".encode("utf-16"), {"pattern": WORD, "encoding": "utf-16"}),
        ("\ufeff150\r\n".encode("utf-16-le"), {"encoding": "utf-16-le"}),
        ("µ = 150".encode("cp1252"), {"pattern": r"µ = (\S+)", "encoding": "cp1252"}),
    ],
)
def test_the_value_is_found(read, output, where):
    assert read(output, **where) == 150


@pytest.mark.parametrize(
    ("output", "where", "cause"),
    [
        ("", {}, "the last line of stdout.txt is ''"),
        ("150\ndone in 3", {}, "'done in 3'"),
        ("1,5", {}, "'1,5'"),
        ("NaN", {}, "not a finite number"),
        ("lift = 1", {"pattern": WORD}, "nothing in stdout.txt matches"),
        ('{"drag": true}', {"key": "drag"}, "True"),
        ('{"drag": null}', {"key": "drag"}, "None"),
        ('{"drag": [1, [2]]}', {"key": "drag"}, r"is \[2\]"),
        ('{"drag": []}', {"key": "drag"}, "is empty"),
        ('{"lift": 1}', {"key": "drag"}, "no key 'drag'"),
        ('{\n"drag": 1,\n}', {"key": "drag"}, "not JSON"),
        ("1", {"file": "out.dat"}, "wrote no file out.dat"),
        ("drag = None\ndrag = 1", {"pattern": DIGITS, "match": "first"}, "'None'"),
        ("drag = 1\ndrag = ?\ndrag = 1", {"pattern": DIGITS, "match": "all"}, "'drag = \\?'"),
        ("drag = 1.5".encode("utf-16"), {"pattern": WORD}, 'encoding = "utf-16-le"'),
        ("drag = 1.5".encode("utf-16-be"), {"pattern": r"([\d.]+)"}, 'encoding = "utf-16-be"'),
        ("drag = 1.5".encode("utf-16-le"), {"pattern": WORD, "encoding": "utf-16"}, 'encoding = "utf-16-le"'),
    ],
)
def test_no_value_is_a_failure_that_shows_what_was_there(read, output, where, cause):
    with pytest.raises(ValueError, match=cause):
        read(output, **where)


@pytest.mark.parametrize(
    ("pattern", "output", "value"),
    [
        (r"^drag = (\S+)$", "drag = 9\r\ndrag = 1.5d2\r\ndone\r\n", 150),
        (DIGITS, "drag = 1.5D+02", 150),
        (DIGITS, "drag = 0.15-100", 0.15e-100),
        (DIGITS, "drag = 2\ndrag = +1.5", 1.5),
        (DIGITS, "drag = 2\ndrag = -1.5", -1.5),
        (DIGITS, "drag = 2\ndrag = \u22121.5", -1.5),
        (DIGITS, "drag=1.5, lift=2", 1.5),
        (DIGITS, "drag = 1.5 N\nthe drag has converged", 1.5),
        (DIGITS, "drag =\n\n    1.5\n", 1.5),
        (DIGITS, "drag = 1.0E+00-2.0E+00", 1),
        (r"drag = (\d+)", "drag = 1.E+05", 1e5),
        (r"drag = (\d+)", "drag = 1.5e2", 150),
        (r"drag.*?(\d+\.\d+)", "drag = 2.5\ndrag at step 12: -1.5", -1.5),
        (r"drag.*(\d+)", "drag = -1.25e-3", -1.25e-3),
        (r"drag\D+([\d.]+)", "drag = -1.5", -1.5),
        (r"drag\.+([\d.]+)", "drag.....15", 15),
        (r"drag\s+([\d.]+)", "drag 1.5\ndrag written to a file\ndragon", 1.5),
        (r"drag = ([\d.]+) N", "drag = 2.5 N\ndrag = 1.5e-3 N", 1.5e-3),
        (r"drag = (\S+) N", "drag = 2.5 N\ndrag = 0.56 lbf", 2.5),
        (r"(?i)TIME = ([\d.]+)ms", "time = 1.5ms", 1.5),
        (r"drag:\n(\S+)", "drag:\n1.5 N", 1.5),
        (r"^([\d.]+),", "1.5,2.5", 1.5),
        (r",([^,]+)$", "1,2.5", 2.5),
        (r"^(\d+\.\d+)$", "1.5\n1e-05\n12 iterations", 1e-5),
        (r"^\s*([\d.]+)", "150\n*****\nInfo", 150),
        (r"([\d.]+)", "150\nerrors: none", 150),
        (r"(\d+)", "case-150", 150),
        (r"(?:drag|cd) = (?P<drag>[\d.]+)", "cd = 1.5", 1.5),
        (r"total|(?:drag (\d+))", "drag 15\ntotal", 15),
    ],
)
def test_a_number_is_read_whole(read, pattern, output, value):
    assert read(output, pattern=pattern) == value


@pytest.mark.parametrize("pattern", [DIGITS, WORD, r"drag = (\d+)", r"drag = (-?\d+\.?\d*)", r"drag.*?([\d.]+)"])
@pytest.mark.parametrize(
    "last",
    [
        *("12,345.67", "0,0375", "1.234,5", "1.2.3", "1_000", "1'000", "1\u202f000", "1 000"),
        *("1.5k", "1.5meg", "1.5e", "1.5E 03", "0x1F", "1.5+2j", "1/3", "1:30", "1.5*10^3", "1.5-"),
        *("1.#INF", "-1.#IND00", "1.#QNAN", "-NaN", "inf", "******"),
        *("None", "null", "N/A", "--", "?", "diverged", "not converged", "", "\n12 iterations"),
    ],
)
def test_a_last_number_that_is_partial_or_absent_fails(read, pattern, last):
    with pytest.raises(ValueError, match=r"stdout\.txt"):
        read(f"drag = 2.5\ndrag = {last}\n", pattern=pattern)


@pytest.mark.parametrize(
    ("pattern", "output"),
    [
        (r"drag\s+([\d.]+)", "drag 1.5\ndrag diverged"),
        (r"drag\s+([\d.]+)", "drag 1.5\ndrag is not available"),
        (r"drag = (\S+) N", "drag = 1.5 N\ndrag = None"),
        (r"drag = (\d+\.\d+)", "drag = 1.5\ndrag = 2"),
        (r"drag \(N[()] (?P<drag>\d+\.\d+)$", "drag (N) 1.5\ndrag (N) *****"),
        (r"([\d.]+) N drag", "1.5 N drag\nNone N drag"),
        (r"^(?:\s*)([\d.]+)$", "1.5\nInfinity"),
        (r"^([\d.]+)$", "1.5\n1.5k"),
        (r"([\d.]+)$", "0,0375"),
        (r"([\d.]+)s$", "1.5s\n900ms"),
        (r"drag.*?([\d.]+)", "drag_x2 = 5"),
    ],
)
def test_no_form_of_pattern_takes_a_part_or_an_earlier_iteration(read, pattern, output):
    with pytest.raises(ValueError, match=r"stdout\.txt"):
        read(output, pattern=pattern)


def test_arrays_come_from_every_match_and_from_json_lists(read):
    assert read("v = 1\nv = -2e3\n", pattern=r"v = (\d+)", match="all").tolist() == [1, -2000]
    assert read('{"v": [[1, 2], [3, 4.5]]}', key="v").tolist() == [[1, 2], [3, 4.5]]


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(logs, "WINDOW", 20_000)
    monkeypatch.setattr(logs, "LONGEST_MATCH", 5000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_match_is_lost_or_cut_between_windows(read, small_windows, encoding):
    values = np.random.default_rng(0).normal(size=5000).tolist()
    output = "".join(f"é = {value}\r\n" for value in values).encode(encoding)
    where = {"pattern": r"^é = (\S+)$", "encoding": encoding}
    assert read(output, **where, match="all").tolist() == values
    assert read(output, **where) == values[-1]


@pytest.mark.parametrize(("where", "value"), [({}, 7), ({"pattern": WORD}, 1.5)])
def test_memory_does_not_grow_with_the_output(tmp_path, small_windows, where, value):
    (tmp_path / "stdout.txt").write_text("drag = 1.5\n" + "x" * 5_000_000 + "\n7\n")
    tracemalloc.start()
    try:
        assert Reading(**where).read(tmp_path) == value
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


PIECES = [
    b"drag = ",
    b'{"drag":',
    b"[" * 2000,
    b"9" * 5000,
    b"1.5",
    b"D+02",
    b"nan",
    *(b"%c" % b for b in b'}-e\n\r\0\xff"'),
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from([{}, {"key": "drag"}, {"pattern": r"= (\d+)"}]))
def test_any_output_gives_a_finite_number_or_names_the_file(tmp_path_factory, pieces, where):
    folder = tmp_path_factory.getbasetemp()
    (folder / "stdout.txt").write_bytes(b"".join(pieces))
    try:
        assert math.isfinite(Reading(**where).read(folder))
    except ValueError as error:
        assert "stdout.txt" in str(error)
