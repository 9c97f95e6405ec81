"""The liveness and readiness probes, `/healthz` and `/readyz`."""

import sqlalchemy as sa
from fastapi import APIRouter
from fastapi.responses import JSONResponse

from bot.server.running import Running
from index.store.database import Database

_NOT_READY = {"starting", "failing", "stopping"}


def health_routes(running: Running) -> APIRouter:
    router = APIRouter()

    @router.get("/healthz")
    async def alive() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/readyz")
    def ready() -> JSONResponse:
        checks = {
            "database": "ok" if _answers(running.service.workspace.database) else "failing",
            "worker": running.worker_state,
            "model": running.warm_up.model,
            "indexes": running.warm_up.indexes,
        }
        is_ready = _NOT_READY.isdisjoint(checks.values())
        return JSONResponse({"status": "ready" if is_ready else "not ready"} | checks, 200 if is_ready else 503)

    return router


def _answers(database: Database) -> bool:
    try:
        with database.read() as connection:
            connection.execute(sa.select(1))
    except sa.exc.SQLAlchemyError:
        return False
    return True
