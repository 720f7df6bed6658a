"""A package or module for each command."""
