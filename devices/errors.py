class IllegalMoveError(RuntimeError):
    """A device was told to do what it cannot. This is a bug in the code that owns it."""
