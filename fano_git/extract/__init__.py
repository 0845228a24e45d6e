"""From conversations to committed chunks. `job.py` holds the whole of it on one screen."""
