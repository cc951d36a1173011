"""A query and a scope in, ranked excerpts out."""
