"""One line an event on standard error, from our code and from libraries alike."""

import logging
import re
import sys

import structlog
from structlog.typing import Processor

from graphlabel.settings import Settings

_SECRETS = re.compile(r"(?<=://)[^\s/\"]+(?=@)|\bgl_[\w-]{20,}|\bwhsec_[\w+/=]+")
# At lower levels these narrate every step, and some print credentials.
_TALKATIVE = (
    *("aiobotocore", "alembic", "botocore", "celery", "fsspec", "kombu", "s3fs"),
    *("httpcore", "httpx", "sentence_transformers", "uvicorn"),
)


def without_secrets(text: str) -> str:
    """Blank out API keys, webhook secrets, and the user and password of URLs."""
    return _SECRETS.sub("***", text)


class _Formatter(structlog.stdlib.ProcessorFormatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


def configure_logging(settings: Settings) -> None:
    """JSON, unless a person is watching."""
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*shared, _Formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
        cache_logger_on_first_use=True,
    )
    is_terminal = sys.stderr.isatty()
    renderer: Processor = structlog.processors.JSONRenderer()
    if settings.log_format == "text" or (settings.log_format == "auto" and is_terminal):
        renderer = structlog.dev.ConsoleRenderer(
            colors=is_terminal, exception_formatter=structlog.dev.plain_traceback
        )
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=settings.log_level.upper(), force=True)
    logging.captureWarnings(True)
    for library in _TALKATIVE:
        logging.getLogger(library).setLevel(max(logging.WARNING, logging.root.level))
