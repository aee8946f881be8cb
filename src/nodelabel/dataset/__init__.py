"""The one loader, from any input to a Dataset."""
