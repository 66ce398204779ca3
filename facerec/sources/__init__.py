"""Finding pictures, and who they show."""
