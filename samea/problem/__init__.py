"""What the user asks: the variables, the cheap constraints and the objective."""
