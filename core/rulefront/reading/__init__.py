"""From the bytes of a file to a typed table, with notices of what was assumed."""
