"""What users give the advice commands: their measurements, and lists of CPUs."""
