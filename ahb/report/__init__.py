"""A fit as one offline HTML file. See docs/sharing.md."""
