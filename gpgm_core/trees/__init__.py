"""Programs, the prototype tree they are aligned to, and how its positions are related."""
