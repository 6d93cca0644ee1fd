"""A module for each job that PyTorch can do."""
