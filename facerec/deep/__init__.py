"""The two neural networks: finding their files, and running them."""
