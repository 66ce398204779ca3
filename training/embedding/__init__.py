"""Trains the network of the `learned` method."""
