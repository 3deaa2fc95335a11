"""Logs for a collector: one JSON object a line."""

import json
import logging
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

LogFormat: TypeAlias = Literal["json", "text"]


def event(name: str, **fields: Any) -> dict[str, Any]:
    """The `extra` of a log call. No field may hold a post's text, or a secret."""
    return {"fields": {"event": name, **fields}}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "pid": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)
