"""Pictures, from files or memory, and who they show."""
