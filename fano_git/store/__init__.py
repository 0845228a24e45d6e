"""Files and git: the one place where knowledge is read from disk and written to it."""
