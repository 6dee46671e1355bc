"""Optimizers and schedules. An update is an elementwise formula, which the code generator makes one pass in place."""

from mindcc._absent import refuse_absent

refuse_absent(__name__)
