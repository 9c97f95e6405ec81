"""The web application: its routes, and the worker that runs beside them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool

from bot.events.running import Running
from bot.setup.flow import Setup
from bot.setup.routes import setup_routes
from bot.web.webhook import webhook_routes


def create_app(running: Running, setup: Setup | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(running.stop)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.include_router(webhook_routes(running.service))
    if setup:
        app.include_router(setup_routes(setup))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return app
