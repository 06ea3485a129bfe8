"""What explains one trace, or the difference between two: where it is slow, and why."""
