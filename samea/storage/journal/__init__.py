"""A run's file: its records, how they are written and read, and how a run goes on from them."""
