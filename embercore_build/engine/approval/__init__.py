"""Checkpoints and decisions."""
