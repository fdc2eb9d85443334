"""Word, PDF and Excel files as text. A library is imported only when a file of its kind has to be read."""
