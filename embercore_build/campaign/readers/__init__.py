"""From a file's text to values with line numbers."""
