"""Tables as people and spreadsheets save them."""

from samea.storage.tables import read_table

__all__ = ["read_table"]
