"""Finding earlier reports of a problem: fingerprints, stacks, keywords and vectors."""
