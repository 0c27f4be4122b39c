"""Where people come from. Private: see `controller.__all__`.

`generators` makes them up. A file, of trips or a survey alike, passes once through:

1. `cells` or `workbook`, which turn it into rows of strings;
2. `table`, which finds the header, and `columns`, which tells by name or by key which is which;
3. `people` or `survey_rows`, which turn the rows into `arrivals`, with `time_column` for their
   times and `periods` for the time over which a survey's row counts;
4. `unread_columns`, which looks for one that should have been read.

`reader` takes these steps. A row that cannot be read is a bad row, and may be skipped. A file that
could be meant in two ways is refused, with the key that settles it. If the plain reading may well
be right, it gets a warning.

`survey` counts the people of any file by period, for `hoistway survey`.
"""
