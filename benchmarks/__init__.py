"""Measurements of speed and quality. Run each from the repository root as `python -m benchmarks.NAME`."""
