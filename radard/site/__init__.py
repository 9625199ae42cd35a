"""One installation: its calibration, its zones, and the check that the sensor still hangs right."""
