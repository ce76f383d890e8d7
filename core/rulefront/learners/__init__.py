"""One module or folder per method, and the registry."""
