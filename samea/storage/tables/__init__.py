"""Tables as people and spreadsheets save them, and tables that are safe to open in a spreadsheet."""

from samea.storage.tables.cells import column, heading, numbers
from samea.storage.tables.delimited import to_csv
from samea.storage.tables.files import column_of_text, read_table, write_table

__all__ = ["column", "column_of_text", "heading", "numbers", "read_table", "to_csv", "write_table"]
