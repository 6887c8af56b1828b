"""What samea costs in time and memory."""
