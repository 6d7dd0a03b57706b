"""Programs, the prototype tree they are aligned to, and the ancestry of its positions."""
