from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('corpora', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='correction',
            name='end',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='correction',
            name='family',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='correction',
            name='note',
            field=models.PositiveIntegerField(help_text='Its number in the corpus.', null=True),
        ),
        migrations.AddField(
            model_name='correction',
            name='start',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='correction',
            name='uncertain',
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
