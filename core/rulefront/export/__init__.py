"""Rule sets and results for use elsewhere."""
