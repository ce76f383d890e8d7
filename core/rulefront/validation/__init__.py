"""How rows are divided into those that teach, those that judge the trials, and those that test."""
