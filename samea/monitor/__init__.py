"""What watches a run: the reasons to stop it, its failures, its progress bar and signals."""
