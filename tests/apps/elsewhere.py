from concurrent.futures import ThreadPoolExecutor

from django.db import connection


def elsewhere(action):
    """Act on another database connection, as another process would."""

    def act():
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(act).result()
