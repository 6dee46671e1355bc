"""Runs a command, and turns errors into a message and the exit status 1."""

import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence

import mindcc
from mindcc._cli.job import Job
from mindcc._cli.options import parse
from mindcc._cli.text import printable
from mindcc.execution.files import vetting
from mindcc.execution.timing import log


class _Diagnostics(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"mindcc: {record.levelname.lower()}: {record.getMessage()}"


def main(words: Sequence[str] | None = None) -> int:
    handler = logging.StreamHandler()
    handler.setFormatter(_Diagnostics())
    logging.basicConfig(handlers=[handler])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = parse(words)
        log.setLevel(logging.INFO if args.verbose else logging.NOTSET)
        job = Job.of(args)
        with vetting(job.check_output):
            # Each command is a module, imported on demand so that a cached run starts quickly.
            importlib.import_module(f"mindcc._cli.{args.command}").execute(job, args)
        sys.stdout.flush()
    except mindcc.Error as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough memory.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails too
        return 1
    except OSError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print("mindcc: error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return 1
