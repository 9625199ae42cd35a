"""The whole product on one machine: a broker, simulated rooms, a subscriber and the dashboard."""
