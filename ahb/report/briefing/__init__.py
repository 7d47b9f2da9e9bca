"""The briefing: one or two printed pages for a reader who knows no statistics."""
