"""The members of the portfolio under several objectives."""
