"""The layers of the shipped networks, and the files and runtime of the published ones."""
