"""Hermes: which steps run, in what order, and where they wait."""
