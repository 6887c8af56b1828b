"""Searches for new basins. They hand starting points to the local searches, and know nothing of them."""
