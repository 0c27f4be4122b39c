"""Look-ahead dispatch: learn the traffic, price whole assignments, and search among them."""
