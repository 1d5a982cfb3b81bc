"""Finds the rows nearest a hyperplane in sublinear time."""
