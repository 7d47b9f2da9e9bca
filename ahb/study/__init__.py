"""From a table and its roles to a checked study, with its estimand and outcome."""
