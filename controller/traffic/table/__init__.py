"""The parts of the arrivals reader, in the order in which a file passes through them.

1. `opening` has `text` or `workbook` make a `sheet`: rows of cells, all of them strings.
2. `layout` finds the table in it, and `header` tells from the `names` which column is which.
3. `trips` turns its rows into people. `floor_columns` and `time_column` read the cells, the latter
   with `units`, `date_column` and `decimal_marks`. What they refuse is gathered in `bad_rows`.
4. `time_doubts`, `unread_columns` and `rounding` look for signs that the file meant something else.

A bad row may be skipped. A doubt about the whole file, such as which column is the time, may not:
it is raised as a question that names the config key which settles it. Where the plain reading may
well be right, it is only a warning.
"""
