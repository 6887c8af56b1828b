"""What a finished or running search has to tell: summaries, plots and reports."""
