"""One module for each group of commands: arguments in, one action, words out."""
