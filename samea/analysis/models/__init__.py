"""Models of a run's trials that say how sure they are."""
