"""Users' files, read into populations and tables."""
