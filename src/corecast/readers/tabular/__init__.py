"""What all users' tables share: the grid of cells, headings, numbers and units."""
