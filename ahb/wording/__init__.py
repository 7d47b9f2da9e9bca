"""Sentences, rules and cells as text, the same in every front end."""
