"""Language models: where they are, one client for all of them, and one function for each task."""
