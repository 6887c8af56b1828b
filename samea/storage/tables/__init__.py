"""Tables as people and spreadsheets save them, and tables that are safe to open in a spreadsheet."""

from samea.storage.tables.cells import column, heading, numbers
from samea.storage.tables.delimited import to_csv
from samea.storage.tables.reading import column_of_text, is_workbook, read_table

__all__ = ["column", "column_of_text", "heading", "is_workbook", "numbers", "read_table", "to_csv"]
