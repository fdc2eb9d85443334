"""What a person can ask for. The commands, the servers and the library all call these."""
