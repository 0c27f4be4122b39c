"""The four tick models, and the question-and-answer programs of the five classic systems.

Each model's file has its car, its conductor and its traffic, which build on `ticks.py`; its reasons
for a wait, which build on `explain.py`; and last the `TickModel` that names them.
"""
