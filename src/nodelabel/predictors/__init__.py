"""The public names of the methods that take a classifier of your own."""
