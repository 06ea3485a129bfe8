"""Getting bytes: local files, pinned downloads, git and crawls."""
