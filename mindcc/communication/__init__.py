"""The ranks of an MPI job, and groups of them."""

from mindcc._absent import refuse_absent
from mindcc.communication import management as management
from mindcc.communication.management import *
from mindcc.communication.management import __all__ as __all__

refuse_absent(__name__)
