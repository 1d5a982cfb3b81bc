"""The active-learning loop: pool, SVMs, batch selection and audit. Numeric only."""
