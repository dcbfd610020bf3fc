from typing import Any

from django.core.serializers.json import DjangoJSONEncoder


def storable(text: str) -> str:
    """PostgreSQL takes no NUL and no half of a surrogate pair, and messages quote users' files."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


class StorableJSON(DjangoJSONEncoder):
    def encode(self, value: Any) -> str:
        self.ensure_ascii = False
        return storable(super().encode(value)).replace("\\u0000", "\\ufffd")
