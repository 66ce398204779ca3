"""Face detectors. Pixels in, faces out; they know no paths."""
