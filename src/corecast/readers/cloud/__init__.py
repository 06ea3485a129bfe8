"""Cloud instances: their benchmark runs and their prices."""
