"""Turn conversations into a reviewed body of knowledge in git. The Python API is `fano_git.api`."""

__version__ = "0.2.0"
