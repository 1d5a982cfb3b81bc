"""The schema's history. `python -m nearplane.migrations "What changed"` drafts the next step."""
