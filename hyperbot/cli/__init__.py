"""The `hyperbot` command."""
