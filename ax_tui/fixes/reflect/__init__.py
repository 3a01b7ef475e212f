"""Reflect: list what recurs, hand a writer the evidence, and verify what comes back."""
