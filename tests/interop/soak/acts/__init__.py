"""What clients do. Each function is an `Act`."""
