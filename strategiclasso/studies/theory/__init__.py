"""`theory`: the paper's theorems as measurements, in any synthetic world."""
