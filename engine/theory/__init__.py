"""What can be known about a line without simulating it."""
