"""Sources of features, one a file. `registry.py` lists them, and `gather.py` runs them."""
