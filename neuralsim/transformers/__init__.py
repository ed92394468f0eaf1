"""Raw items in, vectors out."""
