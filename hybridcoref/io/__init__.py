"""Files in and out, in any format of the one table in `format_table`."""
