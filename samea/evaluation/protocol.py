"""What the run's loop needs of those who call the function."""

from collections.abc import Iterator
from typing import Protocol

from samea.trials.trial import Report, Trial


class Workers(Protocol):
    @property
    def idle(self) -> int:
        """How many more trials could start now."""

    @property
    def busy(self) -> int:
        """How many trials have started and not been collected."""

    def start(self, trial: Trial) -> None: ...

    def wait(self) -> None:
        """Pass time until there may be something to collect. This is the only step that can be interrupted."""

    def collect(self) -> Iterator[tuple[Trial, Report]]:
        """The trials that have ended, without waiting."""

    def drain(self) -> Iterator[tuple[Trial, Report]]:
        """When the run ends early: the trials that have ended, and those that cannot be stopped, as they end."""

    def close(self) -> None:
        """Abandon what is running, and end every process of ours."""
