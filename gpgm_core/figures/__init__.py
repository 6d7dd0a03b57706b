"""What each figure shows, as plain data, and the two renderers that draw it."""
