"""What works on samples as they arrive, in bounded memory: forecasts, and live phases."""
