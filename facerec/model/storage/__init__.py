"""Model files. docs/model-format.md describes them."""
