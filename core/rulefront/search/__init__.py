"""The two-stage Optuna search. It yields records and stores nothing."""
