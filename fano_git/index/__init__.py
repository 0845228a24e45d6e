"""Embeddings and the Chroma sidecar. Everything here can be rebuilt from the files."""
