"""The study of Alcorta and Gerstlauer: every classifier and predictor pair, trained and scored."""
