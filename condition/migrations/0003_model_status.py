from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("condition", "0002_readings_and_dismissals")]
    operations = [migrations.RenameField("conditionmodelrecord", "standing", "status")]
