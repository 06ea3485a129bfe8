"""Plain tables of counts."""
