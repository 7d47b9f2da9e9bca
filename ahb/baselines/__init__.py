"""Other matching methods on the same study, for comparison."""
