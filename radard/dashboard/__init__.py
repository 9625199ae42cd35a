"""The care dashboard: an ordinary MQTT subscriber that uses only the public contract."""
