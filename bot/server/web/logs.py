"""The server's log: one JSON object a line, or plain text on a terminal. Each line names its delivery and job."""

import json
import logging
import sys
from datetime import UTC, datetime

from bot.jobs.job import current_job
from bot.render.markdown import redacted


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.fields_of(record))

    def fields_of(self, record: logging.LogRecord) -> dict[str, object]:
        fields: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": redacted(record.getMessage()),
            "delivery": getattr(record, "delivery", None),
        }
        if job := current_job.get():
            fields |= {"delivery": fields["delivery"] or job.delivery, "job": job.id, "task": job.task}
            fields |= {"repository_id": job.github_repository, "number": job.number}
        if record.exc_info:
            fields["exception"] = redacted(self.formatException(record.exc_info))
        return {name: value for name, value in fields.items() if value}


class TextFormatter(JsonFormatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = self.fields_of(record)
        about = " ".join(f"{name} {fields[name]}" for name in ("job", "delivery") if name in fields)
        line = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname:<7} {fields.get('message', '')}"
        return line + (f" [{about}]" if about else "") + (f"\n{fields['exception']}" if record.exc_info else "")


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(TextFormatter() if sys.stderr.isatty() else JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A log on a full disk is no place for complaints about that.
    logging.getLogger("bot").setLevel(logging.INFO)
    # DBOS installs a handler with a format of its own, unless it finds one.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
