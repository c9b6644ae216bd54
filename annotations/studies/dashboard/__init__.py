"""Live agreement and accuracy figures."""
