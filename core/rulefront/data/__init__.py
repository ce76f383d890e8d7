"""The typed table, its schema, and its columns as the matrix that rules are tested on."""
