"""Measuring how well a method does on labelled pictures."""
