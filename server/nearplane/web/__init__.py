"""HTTP plumbing shared by the features, and the application that joins them."""
