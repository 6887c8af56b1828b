"""The `samea` command."""
