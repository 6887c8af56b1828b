"""An outside program as the function: its input files, its process and its output."""
