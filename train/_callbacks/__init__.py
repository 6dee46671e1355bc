"""Callbacks: what `Model` tells as it runs, and those that listen."""
