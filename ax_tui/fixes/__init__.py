"""From a lesson to a verdict: proposals, reflection, delivery and experiments."""
