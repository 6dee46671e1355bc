"""Kernel plans: each module turns one kind of job into a frozen plan for its template."""
