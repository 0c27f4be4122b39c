"""The client's report of `assess`, `size` and `calculate`: a page to print, and a workbook."""
