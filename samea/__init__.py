"""Optimise expensive black-box functions."""
