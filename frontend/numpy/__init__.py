"""The functions of `mindcc.numpy`: NumPy's names and rules, as formulas over those of `frontend/ops`."""
