"""Searches that refine one individual."""
