"""The guided routine of `radard calibrate`, and what it stores."""
