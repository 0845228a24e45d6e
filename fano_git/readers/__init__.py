"""Users' files to conversations and claims. One module for each format; `sources.read` picks by content."""
