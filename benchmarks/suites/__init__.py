"""Each module has `run(scale)`, which yields rows. Scale 1 is the documented size."""
