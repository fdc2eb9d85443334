"""The types of copy and deliverable, and the platforms."""
