"""One typed function for each task that a model does, with its prompt beside it.

Models are shown numbered lists and answer with numbers, which code checks. None is trusted with an id.
"""
