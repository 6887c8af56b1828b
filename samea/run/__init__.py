"""`optimize`: the loop that joins the search to the workers, and all that watches it."""
