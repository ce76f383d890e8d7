"""What the front ends say that depends on the task. Each module fills in one record for both tasks."""
