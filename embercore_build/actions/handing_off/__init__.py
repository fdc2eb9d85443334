"""What takes deliverables out of the campaign. Each is a command of its own, and never part of a build."""
