from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.projects.access import set_role
from apps.projects.api.projects import ProjectSerializer
from apps.projects.inviting import accept, invitation_with, invite, open_invitations
from apps.projects.models import Invitation, Membership, Role, User
from apps.projects.rest import WITHOUT_PUT, ProjectView


class MemberSerializer(serializers.ModelSerializer[Membership]):
    user = serializers.SlugRelatedField(
        slug_field="username",
        queryset=User.objects.all(),
        error_messages={"does_not_exist": "Nobody has the user name {value}."},
    )

    class Meta:
        model = Membership
        fields = ["id", "user", "role"]

    def validate_user(self, user: User) -> User:
        if self.instance and user != self.instance.user:
            raise serializers.ValidationError("Remove this member and add the other.")
        if not self.instance and self.context["view"].project.memberships.filter(user=user):
            raise serializers.ValidationError(f"{user} is already a member.")
        return user

    def update(self, instance: Membership, validated_data: dict[str, Any]) -> Membership:
        set_role(instance, validated_data.get("role", instance.role))
        return instance


class Members(ProjectView, viewsets.ModelViewSet[Membership]):
    """Viewers read; editors also change data and run analyses; owners also manage the project."""

    queryset = Membership.objects.select_related("user")
    serializer_class = MemberSerializer
    http_method_names = WITHOUT_PUT
    write_role = Role.OWNER

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        serializer.save(project=self.project)

    def perform_destroy(self, instance: Membership) -> None:
        set_role(instance, None)


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    link = serializers.CharField(read_only=True, help_text="Given once, when it is made.")
    emailed = serializers.BooleanField(read_only=True, help_text="Given once, when it is made.")

    class Meta:
        model = Invitation
        fields = ["id", "role", "email", "expires", "link", "emailed"]

    def create(self, validated_data: dict[str, Any]) -> Invitation:
        return invite(self.context["request"], self.context["view"].project, **validated_data)


class Invitations(
    ProjectView,
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[Invitation],
):
    """Links that each let one person join, with a new account if need be."""

    queryset = Invitation.objects.none()
    serializer_class = InvitationSerializer
    write_role = Role.OWNER

    def get_queryset(self) -> QuerySet[Invitation]:
        return open_invitations().filter(project=self.project)


class JoiningSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="The last part of the invitation's link.")


class Joining(APIView):
    @extend_schema(request=JoiningSerializer, responses=ProjectSerializer)
    def post(self, request: Request) -> Response:
        """Accept an invitation."""
        given = JoiningSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        project = accept(invitation_with(given.validated_data["key"]), cast(User, request.user))
        return Response(ProjectSerializer(project).data)
