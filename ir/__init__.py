"""The graph: its types, dimensions and operators, and their NumPy evaluation."""
