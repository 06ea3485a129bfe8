"""Which CPU? Data sets, models, their evaluation and buying advice."""
