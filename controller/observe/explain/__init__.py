"""Says why somebody waited so long."""
