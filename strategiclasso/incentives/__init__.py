"""Simulated fits, lies, best responses, regret and the verdict."""
