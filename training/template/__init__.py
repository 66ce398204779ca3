"""Trains the `template` detector."""
