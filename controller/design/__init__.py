"""The up-peak calculation and zoning: all that is worked out from a config, without a run.

Each file builds on those before it: rides, trip, team, capacity, textbook, calculation; and then
tower and zoning.
"""
