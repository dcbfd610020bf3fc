from rest_framework.test import APIClient


def as_batch(fixes):
    return {"fixes": fixes.to_dicts()}


class Sender(APIClient):
    """Something that holds a device key, and nothing else."""

    def __init__(self, member, name="phone", **fields):
        super().__init__(enforce_csrf_checks=True)
        made = member.post("device-keys/", {"name": name, **fields})
        assert made.status_code == 201, made.content
        self.key, self.url = made.json()["key"], f"device-keys/{made.json()['id']}/"
        self.bearer = {"Authorization": f"Bearer {self.key}"}

    def send(self, *fixes):
        return self.post("/api/v1/live/", {"fixes": fixes}, headers=self.bearer)
