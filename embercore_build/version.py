"""The release number, alone so that reading it imports nothing."""

__version__ = "0.1.0"
