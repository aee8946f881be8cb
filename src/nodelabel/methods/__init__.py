"""Prediction methods, one a file, behind one protocol."""
