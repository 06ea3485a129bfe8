"""Timing a user's command on several numbers of cores, into a table that the advice reads."""
