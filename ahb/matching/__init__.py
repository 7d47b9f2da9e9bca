"""Who is compared with whom, at what weight. No outcome enters here."""
