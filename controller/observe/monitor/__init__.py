"""The rules that every run is held to. They read events only, and share no code with the cars."""
