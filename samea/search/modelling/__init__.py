"""What every search asks of the surrogates: which trials to learn from, and what to expect of a point."""
