"""From echoes to people: clutter, detections, tracks, posture, and how the board hangs."""
