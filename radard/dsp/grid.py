"""The physical grid that every map lies on, whatever the chirp settings."""

from __future__ import annotations

import math

import numpy as np

STEP_S = 0.2  # between the maps that the room-state network sees
RANGE_BINS = 48
RANGE_STEP_M = 0.1
SPEED_BINS = 32
SPEED_STEP_M_S = 0.125
STILL = SPEED_BINS // 2  # the zero-speed column, which holds slow movement such as breathing

RANGES_M = RANGE_STEP_M * np.arange(1, RANGE_BINS + 1, dtype=np.float32)
SPEEDS_M_S = SPEED_STEP_M_S * (np.arange(SPEED_BINS, dtype=np.float32) - STILL)  # receding is positive

# rx1, rx2, rx3: SNR in dB. fresh: the same, clutter-free.
# height: metres above MID_HEIGHT_M. right: sine of the bearing. Both fade to 0 in weak cells,
# and are 0 throughout when angles are missing or distrusted.
CHANNELS = ("rx1", "rx2", "rx3", "fresh", "height", "right")
MAP_SHAPE = (len(CHANNELS), RANGE_BINS, SPEED_BINS)
MID_HEIGHT_M = 0.7
DB_PER_LOG = 10 / math.log(10)  # of a power. numpy's natural logarithm is three times as fast as its log10.
