"""Features: a stack of equal-sized faces in, one row of numbers for each out."""
