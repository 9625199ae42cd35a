"""The shipped model bundle, installed as radard.models."""
