"""Pictures of a run. Each function draws on the Matplotlib figure that it is given, or on a new one, and returns it."""
