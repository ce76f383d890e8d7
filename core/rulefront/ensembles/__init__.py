"""One neutral forest, with an adapter per library."""
