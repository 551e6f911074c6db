"""Helpers that every layer shares. Nothing here is public."""
