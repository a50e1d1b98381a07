"""The results of a transfer experiment as data, tables, charts and a page."""
