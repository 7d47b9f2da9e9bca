"""The expected effect for new units, from the past cases that are like them."""
