"""Figures and pages, drawn from stored tables."""
