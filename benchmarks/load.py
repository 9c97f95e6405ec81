"""The two small processes of the webhook benchmark: the sender, and the empty route that is the reference."""

import asyncio
import sqlite3
import time
from contextlib import suppress

ANSWER_WITHIN_SECONDS = 10
"""As long as GitHub waits."""


def serve_reference(port: int, database: str) -> None:
    import uvicorn
    from fastapi import FastAPI, Response

    connection = sqlite3.connect(database, isolation_level=None, check_same_thread=False)
    connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE rows (id INTEGER PRIMARY KEY)")
    app = FastAPI()

    @app.post("/webhook")
    def commit_one_row() -> Response:
        connection.execute("INSERT INTO rows DEFAULT VALUES")
        return Response(status_code=202)

    uvicorn.run(app, port=port, log_level="warning")


def raw_request(body: bytes, headers: dict[str, str]) -> bytes:
    headers = headers | {"Host": "127.0.0.1", "Connection": "close", "Content-Length": str(len(body))}
    lines = ["POST /webhook HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode() + body


def send_at_rate(requests: list[bytes], ports: list[int], rate: float) -> list[list[float | None]]:
    """Send each request to each port in turn, never waiting for an answer. Seconds by port; None if not accepted."""

    async def run() -> list[float | None]:
        start, sent = time.perf_counter(), []
        for count in range(len(requests) * len(ports)):
            await asyncio.sleep(start + count / (rate * len(ports)) - time.perf_counter())
            sent.append(asyncio.create_task(_timed(requests[count // len(ports)], ports[count % len(ports)])))
        return await asyncio.gather(*sent)

    times = asyncio.run(run())
    return [times[position :: len(ports)] for position in range(len(ports))]


async def _timed(request: bytes, port: int) -> float | None:
    started = time.perf_counter()
    with suppress(OSError):
        async with asyncio.timeout(ANSWER_WITHIN_SECONDS):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(request)
            status = await reader.readline()
            seconds = time.perf_counter() - started
            await reader.read()
            writer.close()
            return seconds if b" 202 " in status else None
    return None
