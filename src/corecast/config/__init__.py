"""The typed config. Unknown keys are refused."""
