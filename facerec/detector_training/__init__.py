"""Rebuilds the built-in detector's weights. Needs PyTorch and the `deep` extra, unlike the detector itself."""
