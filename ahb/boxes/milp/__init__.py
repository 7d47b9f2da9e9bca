"""The `milp` solver: an integer program for each unit, in Pyomo."""
