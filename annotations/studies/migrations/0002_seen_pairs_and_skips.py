import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def count_skips(apps: Apps, schema_editor: object) -> None:
    for rater in apps.get_model("studies", "Rater").objects.all():
        rater.skipped = rater.assignments.filter(answer="skip").count()
        rater.save(update_fields=["skipped"])


class Migration(migrations.Migration):

    dependencies = [
        ('studies', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='rater',
            name='skipped',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name='SeenPair',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code_a', models.CharField(max_length=500)),
                ('code_b', models.CharField(max_length=500)),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'indexes': [models.Index(fields=['user', 'code_a', 'code_b'], name='seen_pairs')],
            },
        ),
        migrations.RunPython(count_skips, migrations.RunPython.noop),
    ]
