"""The chip, SPI and USB, and the checks and repair of frames."""
