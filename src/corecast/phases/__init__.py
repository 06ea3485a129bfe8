"""What next? Phase classification and prediction from counter traces."""
