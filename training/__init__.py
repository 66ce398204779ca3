"""Rebuilds the shipped weights. Needs PyTorch and the `deep` extra, unlike facerec itself."""
