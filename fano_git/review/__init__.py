"""Judging chunks, and keeping the graph honest about what was judged."""
