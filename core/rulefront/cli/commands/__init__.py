"""A module for each command, named as it is typed. Its `main` takes the parsed flags and may return a status."""
