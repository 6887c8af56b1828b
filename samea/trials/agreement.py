"""Whether the repeats of a trial give what it gave, within the function's own scatter."""

import numpy as np

from samea.problem.form import Verdict
from samea.problem.outputs import Layout
from samea.support.arrays import Array
from samea.trials.archive import Archive
from samea.trials.ledger import Ledger
from samea.trials.noise import estimates, nearest_rows
from samea.trials.scatter import shows_noise
from samea.trials.trial import Report, Trial

# Another processor or library moves a number by this share of itself, or by this share of its usual size.
ROUNDING = 1e-9
CANCELLATION = 1e-13
# A function that scatters, or fails, gets so many repeats.
MOST_REPEATS = 6
# A few repeats measure the scatter badly, and the old value is the luckiest draw: allow so many deviations.
BY_REPEATS = 8.0
# The trials round the point measure it well, and give an estimate in place of the draw.
BY_NEIGHBOURS = 3.5


class Agreement:
    """The value and the constraints may scatter. Any other output counts only if the repeats agree on it."""

    def __init__(self, ledger: Ledger, trial: Trial) -> None:
        assert trial.report is not None
        self.trial = trial
        self._layout = None if ledger.goal.question.objective is None else Layout.of(trial.outputs)  # type: ignore[arg-type]
        self._names = [*ledger.goal.question.names, *(limit.name for limit in ledger.goal.limits)]
        self._objectives = len(ledger.goal.signs)
        self._limits = ledger.goal.limits
        self._old = self._numbers(trial.report, Verdict(trial.value, trial.constraints))
        self._judged = np.arange(len(self._old)) < len(self._names)
        self._rounding = ROUNDING * np.abs(self._old) + CANCELLATION * self._usual_sizes(ledger)
        self._noisy = ledger.noisy or shows_noise(ledger.archive)
        self._centre, self._margin = self._by_neighbours(ledger) if self._noisy else (self._old, self._rounding)
        self._deviations = np.where(self._centre == self._old, BY_REPEATS, BY_NEIGHBOURS)
        self._repeats: list[Array] = []
        self._errors: list[str] = []
        self._agreed = np.isnan(self._old) | (~self._judged & self._noisy)

    def add(self, report: Report, verdict: Verdict) -> bool | None:
        """Whether the function is the same, or None if it takes another repeat to tell."""
        last = len(self._repeats) + len(self._errors) + 1 == MOST_REPEATS
        if verdict.error:
            self._errors.append(verdict.error)
            return False if last or (report.error is None and len(self._errors) > 1) else None
        self._repeats.append(self._numbers(report, verdict))
        repeats = np.array(self._repeats)
        gap = np.abs(repeats.mean(axis=0) - self._centre)
        is_same = np.abs(repeats[-1] - self._old) <= self._rounding
        self._agreed |= is_same | (gap <= self._margin)
        scatter = repeats.std(axis=0, ddof=1) if len(repeats) > 1 else np.zeros(len(self._old))
        steady = ~(scatter > self._rounding)
        if last or not self._noisy:
            self._agreed |= gap <= self._deviations * scatter
        if not steady.all():  # What noise does to the other outputs cannot be told from so few repeats.
            self._agreed |= ~self._judged & (~steady | (~steady & self._judged).any())
        if self._agreed.all():
            return True
        settled = len(repeats) > 1 and not self._noisy and (steady & ~self._agreed).any()
        return False if last or settled else None

    def difference(self) -> str:
        """The old number and the new, in words."""
        if not self._repeats:
            return f"the value {self.trial.value!r}, and now: {self._errors[-1]}"
        column = int(np.argmin(self._agreed))
        name = [*self._names, *(self._layout.labels if self._layout else [])][column]
        old = float(self._old[column])
        new = float(self._repeats[-1][column])
        if self._objectives <= column < len(self._names):
            old, new = map(self._limits[column - self._objectives].output, (old, new))
        return f"{name} = {old!r}, and now the function gives {new!r}"

    def _numbers(self, report: Report, verdict: Verdict) -> Array:
        judged = np.append(np.array(verdict.value), verdict.constraints)
        if self._layout is None or report.outputs is None:
            return judged
        new = Layout.of(report.outputs)
        same = new.named == self._layout.named and self._layout.shapes.items() <= new.shapes.items()
        outputs = self._layout.flatten(report.outputs) if same else np.full(len(self._layout.labels), np.nan)
        return np.append(judged, np.where(np.isfinite(outputs), outputs, np.nan))

    def _usual_sizes(self, ledger: Ledger) -> Array:
        archive = ledger.archive
        table = np.column_stack([_losses(archive), archive.constraints])[np.isfinite(archive.losses)]
        others = np.abs(np.nan_to_num(self._old[len(self._names) :]))
        return np.append(np.median(np.abs(table), axis=0), np.full(len(others), 1e3 * others.max(initial=0)))

    def _by_neighbours(self, ledger: Ledger) -> tuple[Array, Array]:
        """The estimate of the value, and how far a new draw may lie from it."""
        archive = ledger.archive
        centre = self._old.copy()
        margin = self._rounding.copy()
        if self.trial not in archive.trials:
            return centre, margin
        rows = nearest_rows(archive, archive.trials.index(self.trial))
        if len(rows) >= 2 * MOST_REPEATS:
            for column, draws in enumerate(_losses(archive)[rows].T):
                means, errors = estimates(archive.points[rows], draws)
                centre[column] = ledger.goal.signs[column] * means[0]
                margin[column] += BY_NEIGHBOURS * np.hypot(np.std(draws - means), errors[0])
            scatter = _draw_to_draw(archive.constraints[rows[: 2 * MOST_REPEATS]])
            margin[self._objectives : len(self._names)] += BY_NEIGHBOURS * scatter
        return centre, margin


def _losses(archive: Archive) -> Array:
    """A column for each objective."""
    return archive.objectives if archive.objectives.size else archive.losses[:, None]


def _draw_to_draw(table: Array) -> Array:
    """An upper bound on the deviation between two draws of each column, from neighbouring trials."""
    return np.sqrt(2) * table.std(axis=0)
