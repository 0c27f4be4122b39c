"""What users read: a study's document in each format, and the page of a run."""
