"""The errors of a database that is down or short of disk. Its work can be tried again."""

import psycopg2
from django import db

# Django does not translate the errors of a COPY.
OUTAGES = (
    db.OperationalError,
    db.InterfaceError,
    psycopg2.OperationalError,
    psycopg2.InterfaceError,
)
