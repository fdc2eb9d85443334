"""A step's claims: its sources with their places, and the verdicts that its record holds."""
