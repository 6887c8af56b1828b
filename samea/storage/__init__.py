"""What is kept on disk or brought from there: journals, known points and tables."""
