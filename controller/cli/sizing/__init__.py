"""The two ways of `size`: to limits on the config's own traffic, and to a set of criteria."""
