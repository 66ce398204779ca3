"""From a picture to a record for each of its faces."""
