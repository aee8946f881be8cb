"""`Model`, through which every verb fits and predicts: leak screen, method, calibration and support."""
