"""Files to a typed table; column kinds; splits; sample datasets."""
