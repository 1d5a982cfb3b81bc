"""People, sign-ins, API tokens and who may do what."""
