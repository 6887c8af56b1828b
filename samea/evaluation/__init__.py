"""Where and how the function is called."""
