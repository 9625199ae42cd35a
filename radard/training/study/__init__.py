"""The study's method: a frozen ImageNet network, its search and its protocol."""
