import pytest
from django.contrib.auth.models import User

from parcels.models import AuditEntry, Jurisdiction, Role
from tests.helpers import client_with


@pytest.mark.django_db
def test_deleting_a_user_is_audited_where_they_had_a_role(admin_client):
    Jurisdiction.objects.bulk_create([Jurisdiction(slug="elm"), Jurisdiction(slug="oak")])
    client_with(Role.ANALYST, "elm", "leaver")
    chosen = {"_selected_action": User.objects.get(username="leaver").pk}
    admin_client.post("/admin/auth/user/", chosen | {"action": "delete_selected", "post": "yes"})
    assert not User.objects.filter(username="leaver").exists()
    assert list(AuditEntry.objects.values_list("jurisdiction__slug", "actor", "text")) == [
        ("elm", "admin", "Deleted the user leaver.")
    ]
