"""Has Athena write a plan, and puts it in its place."""
