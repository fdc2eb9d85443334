"""Sends what waits to people who have no git, and brings their answers in."""
