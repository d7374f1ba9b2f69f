"""Expected losses and best responses against models that can only be asked for predictions."""
