format: 1
# An example: a model wrote these conversations, and a model rated their claims.
name: The Fano plane (a model-written, model-rated example)
chunking:
  max_insights_per_thread: 20
