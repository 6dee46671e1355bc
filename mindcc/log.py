"""A script's own messages, on the logger "mindcc.log" of Python's `logging`."""

import logging

__all__ = ["critical", "debug", "error", "info", "warning"]

_logger = logging.getLogger(__name__)


def debug(msg: object, *args: object) -> None:
    """Logs `msg % args` as a detail."""
    _logger.debug(msg, *args, stacklevel=2)


def info(msg: object, *args: object) -> None:
    """Logs `msg % args` as news."""
    _logger.info(msg, *args, stacklevel=2)


def warning(msg: object, *args: object) -> None:
    """Logs `msg % args` as a warning, which shows by default."""
    _logger.warning(msg, *args, stacklevel=2)


def error(msg: object, *args: object) -> None:
    """Logs `msg % args` as an error."""
    _logger.error(msg, *args, stacklevel=2)


def critical(msg: object, *args: object) -> None:
    """Logs `msg % args` as a grave error."""
    _logger.critical(msg, *args, stacklevel=2)
