"""The layers of `nn`."""

from mindcc._absent import refuse_absent

refuse_absent(__name__)
