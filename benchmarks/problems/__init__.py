"""What the solvers are tried on."""
