"""The exact up-peak calculation, bank by bank. It works from the config, and needs no run."""
