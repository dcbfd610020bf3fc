"""Ways in: one-time links and API tokens. No account comes with a password of ours."""

from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from knox.models import AuthToken

from apps.projects.models import User
from lachesis.errors import InputError

FIRST_USER = "admin"


class SignInKeys(PasswordResetTokenGenerator):
    """Signing in changes `last_login`, which spends every key made before."""

    key_salt = "lachesis.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk}{user.password}{user.last_login}{timestamp}"


def find_user(username: str, *, create: bool) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    if not create:
        raise InputError(f"Nobody has the user name {username!r}. Add --create to make them.")
    user = User(username=username, is_superuser=username == FIRST_USER)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as invalid:
        raise InputError(" ".join(invalid.messages)) from None
    user.save()
    return user


def sign_in_path(user: User) -> str:
    return reverse("enter", args=[user.pk, SignInKeys().make_token(user)])


def reset_path(user: User) -> str:
    """Where the user can choose a new password, once."""
    encoded = urlsafe_base64_encode(str(user.pk).encode())
    return reverse(
        "password_reset_confirm", args=[encoded, default_token_generator.make_token(user)]
    )


def issue_token(user: User) -> AuthToken:
    """A new token. Its secret, `token`, is on this instance alone."""
    record, record.token = AuthToken.objects.create(user)
    return record
