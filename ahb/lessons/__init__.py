"""What the Learn page shows, computed from seeded data. No user's data enters its caches."""
