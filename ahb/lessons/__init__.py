"""What the Learn page shows, computed from seeded data. It holds no user's data, so it is cached."""
