"""Face regions in XMP, as photo managers keep them."""
