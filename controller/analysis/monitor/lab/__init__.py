"""The rules by which a controller in the teaching lab is judged. They read events only.

Most rules are of the form "this must not go on for long". A `Check` lists what is amiss now, as
doubts, and a doubt that outlasts its patience becomes a finding. The patience is the tolerance:
a false alarm costs a student more than a missed fault.
"""
