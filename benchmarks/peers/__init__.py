"""What a user would write without nodelabel."""
