from typing import cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.demo.starting import start_demos
from apps.demo.tour import first_page
from apps.projects.models import User


class DemosSerializer(serializers.Serializer[dict[str, object]]):
    projects = serializers.ListField(child=serializers.UUIDField())
    page = serializers.CharField(help_text="Where the tour starts.")


class Demos(APIView):
    @extend_schema(request=None, responses={202: DemosSerializer})
    def post(self, request: Request) -> Response:
        """Make whichever of the three simulated projects you lack. Their jobs then fill them."""
        projects = start_demos(cast(User, request.user))
        made = {"projects": [each.pk for each in projects], "page": first_page()}
        return Response(made, status.HTTP_202_ACCEPTED)
