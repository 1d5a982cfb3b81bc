"""Leases frames to people, stores their answers and keeps the verdicts."""
