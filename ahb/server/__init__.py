"""Who may come in, and the options of `ahb serve`."""
