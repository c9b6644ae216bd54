from django.core.management import call_command


def upgrade() -> None:
    call_command("migrate", verbosity=0)
