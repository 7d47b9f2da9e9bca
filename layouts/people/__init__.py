"""The New people tab."""
