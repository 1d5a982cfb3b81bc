"""Pictures, uploads and vectors: in the data folder, or in S3 with the data folder as a cache."""
