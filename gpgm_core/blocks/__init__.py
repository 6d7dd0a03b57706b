"""Building blocks: subtrees that are counted wherever they sit, and patterns that find them."""
