from typing import Any, cast

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.password_validation import validate_password
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from knox.models import AuthToken
from rest_framework import generics, mixins, permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from apps.projects.accounts import issue_token, reset_path
from apps.projects.models import User
from apps.projects.rates import guesses_too_often
from apps.projects.rest import WITHOUT_PUT, GuardsEdits
from lachesis.errors import InputError


class TokenSerializer(serializers.Serializer[AuthToken]):
    id = serializers.CharField(source="token_key", read_only=True)
    created = serializers.DateTimeField(read_only=True)
    token = serializers.CharField(read_only=True, help_text="Given once, when it is made.")

    def create(self, validated_data: dict[str, Any]) -> AuthToken:
        return issue_token(self.context["request"].user)


class Tokens(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[AuthToken],
):
    """Your API tokens. Only their digests are stored."""

    queryset = AuthToken.objects.order_by("created")
    serializer_class = TokenSerializer
    lookup_field = "token_key"
    lookup_value_converter = "slug"

    def get_queryset(self) -> QuerySet[AuthToken]:
        return super().get_queryset().filter(user=self.request.user)


class AccountSerializer(serializers.ModelSerializer[User]):
    administrator = serializers.BooleanField(source="is_superuser", read_only=True)
    password = serializers.CharField(write_only=True, trim_whitespace=False, max_length=1_000)
    current_password = serializers.CharField(
        write_only=True,
        trim_whitespace=False,
        help_text="Needed to change the password or the email address, if there is one.",
    )

    class Meta:
        model = User
        fields = ["username", "email", "administrator", "password", "current_password"]
        read_only_fields = ["username"]

    def validate_password(self, password: str) -> str:
        validate_password(password, self.instance)
        return password

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        # The address too, since a reset sent there would give the account away.
        if instance.has_usable_password():
            if guesses_too_often(instance):
                raise Throttled
            if not instance.check_password(validated_data.get("current_password", "")):
                raise serializers.ValidationError(
                    {"current_password": "This is not your password."}
                )
        instance.email = validated_data.get("email", instance.email)
        if "password" in validated_data:
            instance.set_password(validated_data["password"])
        instance.save(update_fields=["email", "password"])
        if self.context["request"].auth is None:  # a browser, which should stay signed in
            update_session_auth_hash(self.context["request"], instance)
        return instance


class Account(generics.RetrieveUpdateAPIView[User]):
    """Your own account."""

    serializer_class = AccountSerializer
    http_method_names = WITHOUT_PUT

    def get_object(self) -> User:
        return cast(User, self.request.user)


class IsAdministrator(permissions.BasePermission):
    message = "This takes an administrator of the server."

    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.is_superuser


class UserSerializer(serializers.ModelSerializer[User]):
    administrator = serializers.BooleanField(source="is_superuser")
    active = serializers.BooleanField(source="is_active", help_text="If not, nothing lets them in.")

    class Meta:
        model = User
        fields = ["id", "username", "email", "administrator", "active", "last_login"]
        read_only_fields = ["username", "email", "last_login"]

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        if instance == self.context["request"].user:
            raise InputError("Only another administrator can change your own account here.")
        return super().update(instance, validated_data)


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.CharField()


class Users(GuardsEdits, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[User]):
    """Every account on the server, for its administrators."""

    queryset = User.objects.order_by("username")
    serializer_class = UserSerializer
    permission_classes = [IsAdministrator]
    http_method_names = WITHOUT_PUT
    lookup_value_converter = "int"

    @extend_schema(request=None, responses=LinkSerializer)
    @action(detail=True, methods=["post"])
    def reset(self, request: Request, **_: Any) -> Response:
        """A link at which this user can choose a new password, once and within three days."""
        return Response({"link": request.build_absolute_uri(reset_path(self.get_object()))})
