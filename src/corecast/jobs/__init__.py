"""What the Snakefile and its scripts need: job plans, rerun digests and job set-up."""
