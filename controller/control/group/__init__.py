"""The program that shares out a bank's calls among its cars."""
