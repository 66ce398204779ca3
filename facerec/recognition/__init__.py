"""From features to a name. Arrays only: nothing here knows of pictures or files."""
