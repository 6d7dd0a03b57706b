"""What makes stored things pleasant in Python: their options as keywords, and their reprs."""
