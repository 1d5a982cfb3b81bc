"""A self-hosted, live active-learning annotation service."""
