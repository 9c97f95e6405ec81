"""The long-running server: web routes, pages, set-up and workers. Only this package knows FastAPI and DBOS."""
