"""A backup is a zip of every table, as of one moment, and of the files that those rows name.

Tables go by `COPY` rather than `pg_dump`, so it needs no program that matches the server's version.
"""

from pydantic import BaseModel

MANIFEST = "manifest.json"
TABLES, FILES = "tables/", "files/"


class Manifest(BaseModel):
    version: str  # of Lachesis
    # Restoring rebuilds the schema as these left it, and then applies any later ones.
    migrations: list[tuple[str, str]]
    columns: dict[str, list[str]]  # by table


def listing(table: str, columns: list[str]) -> str:
    """A table and its columns, as `COPY` takes them."""
    name, *quoted = (each.replace('"', '""').join('""') for each in (table, *columns))
    return f"{name} ({', '.join(quoted)})"
