"""What a referee asks of a match: balance, overlap, placebo, sensitivity and stability."""
