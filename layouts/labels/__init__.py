"""The page on which a finished run's labels are edited."""
