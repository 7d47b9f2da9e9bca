"""A fit as files for other programs and people. See docs/sharing.md."""
