"""The plan: its keys, its rules, and the steps that it stands for."""
