from django.core.management import call_command


def test_the_migrations_match_the_models(transactional_db):
    call_command("makemigrations", check=True, dry_run=True)
