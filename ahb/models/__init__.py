"""From a study to predictions that no row's own outcome has entered."""
