class IllegalMoveError(Exception):
    """A device was told to do what it cannot. This is a bug in the code that owns it."""
