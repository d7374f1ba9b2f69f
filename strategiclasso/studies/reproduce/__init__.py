"""`reproduce`: the paper's nine tables, and the verdict on each of their cells."""
