"""Loss scaling: `scalers` for loops written by hand, and `managers` with their cells for the ready-made steps."""
