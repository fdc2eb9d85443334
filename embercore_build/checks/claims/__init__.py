"""What copy claims, and which words of a person back it."""
