"""The web application: the webhook, health, metrics, the pages and set-up."""

from fastapi import FastAPI

from bot.server.pages.routes import add_pages
from bot.server.running import Running
from bot.server.setup.flow import Setup
from bot.server.setup.routes import setup_routes
from bot.server.web.health import health_routes
from bot.server.web.metrics import metrics_routes
from bot.server.web.webhook import webhook_routes


def create_app(running: Running, setup: Setup | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.include_router(webhook_routes(running))
    app.include_router(health_routes(running))
    app.include_router(metrics_routes(running))
    add_pages(app, running)
    if setup:
        app.include_router(setup_routes(setup))
    return app
