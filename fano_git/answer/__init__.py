"""Giving knowledge back: to a reader, or to the next conversation."""
