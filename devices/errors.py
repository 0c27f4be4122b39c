class IllegalMoveError(RuntimeError):
    """A device was told to do what it cannot. This is always a bug in its controller."""
