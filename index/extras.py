"""Tells which optional part of fixtrail a missing library belongs to."""

MODULES_OF_EXTRA = {
    "model": ("faiss", "sentence_transformers", "torch", "transformers"),
    "app": ("dbos", "fastapi", "prometheus_client", "psycopg", "starlette", "uvicorn"),
    "mcp": ("mcp",),
}


def missing_extra(error: BaseException) -> str | None:
    """Return what to install, if this error is the failed import of an extra's library."""
    module = error.name if isinstance(error, ModuleNotFoundError) else None
    extra = next((name for name, modules in MODULES_OF_EXTRA.items() if module in modules), None)
    return extra and (
        f"this needs the extra `{extra}` ({module} is not installed); "
        f'install fixtrail again as "fixtrail[{extra}] @ git+URL", or as "FOLDER[{extra}]" from a clone'
    )
