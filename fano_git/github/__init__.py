"""The team workflow: pull requests for extraction, and keeping main in line after a merge."""
