"""The rules by which a controller in the teaching lab is judged. They read events only.

Most rules are of the form "this must not go on for long". A `Check` lists what is wrong now, as
pending breaches, and one that outlasts its timeout becomes a finding. The timeout is the tolerance:
a false alarm costs a student more than a missed fault.

Each file's first line names its rules. `RULES` in `lab/scenarios.py` lists them all.
"""
