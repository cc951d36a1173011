"""Embedding and language models, on this machine or behind an API."""
