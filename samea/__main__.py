"""`python -m samea`."""

from samea.cli.app import app

app(prog_name="samea")
