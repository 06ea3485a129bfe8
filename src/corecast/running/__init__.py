"""Running a user's command, on this machine or over ssh."""
