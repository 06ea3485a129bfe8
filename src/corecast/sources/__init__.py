"""Getting bytes: local files, pinned downloads and crawls."""
