"""The MQTT contract and its delivery."""
