"""The SQLite store, the worker, executors and the benchmark protocol."""
