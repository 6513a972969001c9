from django.apps import AppConfig


class ParcelsightConfig(AppConfig):
    name = "parcelsight"

    def ready(self) -> None:
        from django.contrib.auth import user_logged_in, user_login_failed

        from parcelsight.web import logins

        user_logged_in.connect(logins.log_login)
        user_login_failed.connect(logins.log_failure)
