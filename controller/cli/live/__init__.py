"""The console of a run that keeps pace with the wall clock."""
