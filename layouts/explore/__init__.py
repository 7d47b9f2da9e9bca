"""The page on which a result is explored, unit by unit."""
