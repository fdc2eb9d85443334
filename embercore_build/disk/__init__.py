"""Safe paths and atomic writes."""
