"""Optimizers and schedules. An update is an elementwise formula, which the code generator makes one pass in place."""
