import json
import math
import os
import re
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samea

run = partial(samea.optimize, bounds=[(-1, 1)] * 2, strategy="ga", seed=1, max_evals=4)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    run(sum, journal=(path := tmp_path_factory.mktemp("sound") / "run.jsonl"))
    return path, path.read_bytes()


def without_line(content, number):
    lines = content.splitlines(keepends=True)
    return b"".join(lines[: number - 1] + lines[number:])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content.replace(b'"tell","id":1,', b'"tell","id":1'), "damaged at line 7"),
        (lambda content: content.replace(b'"tell","id":1', b'"tell","id":0'), "line 7 .trial 0 is not open"),
        (lambda content: content.replace(b'"value"', b'"valve"', 1), "damaged at line 5"),
        (lambda content: content.replace(b'"x":[', b'"x":[0,', 1), "damaged at line 4"),
        (lambda content: re.sub(rb'"x":\[[^,]*', b'"x":[' + b"9" * 400, content), "damaged at line 4"),
        (lambda content: content.replace(b'"low"', b'"lo"', 1), "damaged at line 2"),
        (lambda content: without_line(content, 2), "no start record"),
        (lambda content: content + b"junk\n", "damaged at line 13"),
        (lambda content: content.replace(b'"version":2', b'"version":3'), "version 3.*Upgrade"),
        (lambda content: b"span,value\n1,2\n", "not a samea journal"),
        (lambda content: b"my notes", "not a samea journal"),
        (lambda content: b"\x80\x04\x95cos\nsystem\n", "not a samea journal"),
    ],
)
def test_a_bad_file_is_named_and_left_as_it_was(sound, path, spoil, message):
    path.write_bytes(spoilt := spoil(sound[1]))
    for use in (samea.load, lambda path: run(sum, journal=path, max_evals=9)):
        with pytest.raises(samea.JournalError, match=message):
            use(path)
    assert path.read_bytes() == spoilt


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    place=st.floats(0, 1),
    length=st.integers(0, 9),
    patch=st.sampled_from([b"", *(bytes([b]) for b in b'\0\xff\n"-9e[{,')]),
)
def test_any_damage_gives_a_result_or_a_journal_error(sound, place, length, patch):
    path, content = sound
    start = int(place * len(content))
    path.write_bytes(content[:start] + patch + content[start + length :])
    with suppress(samea.JournalError):
        assert samea.load(path).nfev <= 4


@pytest.mark.parametrize(
    "save",
    [
        lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\r\n",
        lambda content: content.rstrip(),
        lambda content: content + b"\0" * 100,
    ],
)
def test_a_journal_that_an_editor_or_a_power_cut_touched_resumes(sound, path, save):
    path.write_bytes(save(sound[1]))
    assert run(sum, journal=path, max_evals=6).fun == samea.load(path).fun == run(sum, max_evals=6).fun
    assert samea.load(path).nfev == 6


def test_a_path_that_cannot_be_used_is_named(tmp_path):
    for path in (tmp_path, tmp_path / "nowhere" / "run.jsonl"):
        for use in (samea.load, lambda path: run(sum, journal=path)):
            with pytest.raises(samea.JournalError, match=tmp_path.name):
                use(path)


class Hostile:
    def __repr__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("info", "kept"),
    [
        ({"a": np.arange(2), "b": (math.nan, np.float32(1)), "c": {1}}, {"a": [0, 1], "b": ["NaN", 1.0], "c": "{1}"}),
        ({(1, 2): 3}, "{(1, 2): 3}"),
        ("two\nlines\u2028é", "two\nlines\u2028é"),
        ("\udc80", "'\\udc80'"),
        (Hostile(), ...),
        (loop := [], ...),
        (reduce(lambda inner, _: [inner], range(300), []), ...),
        pytest.param(10**5000, ..., id="huge"),
    ],
)
def test_no_info_costs_the_value(path, info, kept):
    loop.append(loop)
    assert run(lambda x: samea.Outcome(1.5, info=info), journal=path, max_evals=1).best.info is info
    best = samea.load(path).best
    assert best.value == 1.5
    assert isinstance(best.info, str) if kept is ... else best.info == kept
    assert all(json.loads(line, parse_constant=pytest.fail) for line in path.read_bytes().splitlines())


def test_a_full_disk_stops_the_run_and_loses_nothing(path, spawn):
    def fill_up():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        room = resource.getrlimit(resource.RLIMIT_FSIZE)
        with samea.Optimizer([(-1, 1)] * 2, strategy="ga", journal=path) as optimizer:
            (trial,), before = optimizer.ask(), path.read_bytes()
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 9, room[1]))
            with pytest.raises(samea.JournalError, match="Cannot write"):
                optimizer.tell(trial, 1.0)
            assert path.read_bytes() == before
            resource.setrlimit(resource.RLIMIT_FSIZE, room)
            optimizer.tell(trial, 1.0)

        def filling(x):
            resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 9, room[1]))
            return 0.5

        with pytest.raises(samea.JournalError, match="Cannot write") as caught:
            run(filling, journal=path, keep_trials=True)
        assert caught.value.result.fun == 0.5

    (process := spawn(fill_up)).join()
    assert process.exitcode == 0
    assert (samea.load(path).fun, len(samea.load(path).pending)) == (1.0, 1)
    assert path.read_bytes().endswith(b"}\n")


@pytest.mark.parametrize(("workers", "kills"), [(1, 15), (2, 4)])
def test_sigkill_at_any_moment_loses_nothing(path, tmp_path, spawn, eventually, all_ended, workers, kills):
    calls, pids, budget = tmp_path / "calls", tmp_path / "pids", 12 * kills
    options = {
        "bounds": [(-1, 1)] * 2,
        "strategy": {"name": "sama-pr", "population": 6},
        "seed": 1,
        "max_evals": budget,
    }

    def f(x):
        with calls.open("a") as log, pids.open("a") as listing:
            print(*x, file=log)
            print(os.getpid(), file=listing)
        time.sleep(0.002 * workers**2)
        return float(np.sum(np.abs(x - 0.3)))

    def life():
        return spawn(lambda: samea.optimize(f, journal=path, workers=workers, **options))

    def count():
        return len(calls.read_text().splitlines())

    rng, saved = np.random.default_rng(0), []
    calls.touch()
    for _ in range(kills):
        goal, process = min(count() + rng.integers(4, 9), budget), life()
        eventually(lambda goal=goal: count() >= goal)
        time.sleep(rng.uniform(0, 0.005))
        process.kill()
        process.join()
        values = [trial.value for trial in samea.load(path).history]
        assert values[: len(saved)] == saved
        saved = values
    all_ended(pids)
    life().join()
    result = samea.load(path)
    assert result.nfev == len(set(calls.read_text().splitlines())) == budget
    assert count() <= budget + kills * (workers + 1)  # With a check call for each resume.
    if workers == 1:
        assert [trial.value for trial in result.history] == [t.value for t in samea.optimize(f, **options).history]


def test_a_point_that_takes_the_process_down_three_times_has_failed(path, spawn):
    def life():
        (
            process := spawn(lambda: run(lambda x: os._exit(9) if x[0] == 1 else 0, x0=[[0, 0], [1, 1]], journal=path))
        ).join()
        return process.exitcode

    assert [life() for _ in range(4)] == [9, 9, 9, 0]
    assert [trial.error and "died 3 times" in trial.error for trial in samea.load(path).history] == [
        None,
        True,
        None,
        None,
    ]


def test_a_deadly_point_takes_no_slow_neighbour_with_it(path, spawn):
    def f(x):
        time.sleep(0.1 if x[0] == 1 else 0.5)
        return os._exit(9) if x[0] == 1 else 0

    def life():
        run(f, x0=[[1, 1], [0, 0]], workers=ThreadPoolExecutor(2), max_evals=2, journal=path)

    for _ in range(4):
        spawn(life).join()
    assert [trial.failed for trial in samea.load(path).history] == [True, False]


def test_interrupts_are_not_held_against_a_point(path):
    interrupts = [KeyboardInterrupt] * 5

    def f(x):
        if interrupts:
            raise interrupts.pop()
        return 1.0

    while interrupts:
        with pytest.raises(samea.Interrupted):
            run(f, journal=path)
    assert [trial.value for trial in run(f, journal=path).history] == [1.0] * 4
