"""Runs the labelling loop on a labelled set, with a simulated annotator."""
