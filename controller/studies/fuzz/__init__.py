"""The fuzzer: draw a case, inject faults, heal them, and demand progress."""
