"""The order of a run: its steps, their memory, barriers and polls, and the C that goes through them."""
