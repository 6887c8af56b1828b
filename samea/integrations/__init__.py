"""samea inside other libraries."""
