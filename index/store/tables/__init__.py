"""Every table, a module for each subject. Migrations are compared with all that is imported here."""

from index.store.tables import knowledge

__all__ = ["knowledge"]
