"""Surveys: files that say who came in and who went out, but not the whole of each trip.

They are read as `table` reads trips, with these parts in place of its own:

1. `opening` tells whether a file is a survey, `layout` finds its table, and `header` its columns.
2. `passages` turns its rows into people, with `periods` for the time over which each row counts.
   `doubts` looks for signs that the file meant something else.
3. `drawing` gives each person the floors and the moment that the file leaves open, for one seed.

For `hoistway survey`, `demand` counts the people of any arrivals file by period, `peaks` names the
busiest, and `profile_text` writes the config that generates the like.
"""
