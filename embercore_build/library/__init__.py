"""The public classes: the five agents, for Python programs."""
