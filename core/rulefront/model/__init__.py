"""A finished model, and its answers for a file of new rows."""
