from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, status
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.tasks import wake
from apps.projects.rest import ProjectView
from apps.simulation.generating import NewSimulation, start_simulation
from apps.tracks.api.uploads import UploadSerializer
from lachesis.errors import InputError


class Simulations(ProjectView):
    parser_classes = [parsers.JSONParser]
    serializer_class = UploadSerializer

    @extend_schema(request=NewSimulation, responses={202: UploadSerializer})
    def post(self, request: Request, **_: Any) -> Response:
        """Generate labelled tracks, as simulated subjects. The answer is an upload, to poll."""
        if not isinstance(request.data, Mapping):
            raise InputError("Send the settings as a JSON object.")
        job = start_simulation(self.project, self.user, NewSimulation.checked(request.data))
        wake(self.project.pk)
        data = self.get_serializer(job).data
        return Response(data, status.HTTP_202_ACCEPTED, headers={"Location": data["url"]})
