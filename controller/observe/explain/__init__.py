"""Why somebody waited so long. A witness follows each wait through the trace."""
