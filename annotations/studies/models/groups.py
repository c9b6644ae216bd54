from django.db import models

from annotations.studies.models.study import Study


class Group(models.Model):
    """Concepts that a researcher has named or chosen. Every other group is worked out from the answers."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="groups")
    name = models.CharField(max_length=200)
    codes = models.JSONField()
    merged = models.BooleanField(default=True, help_text="If not, these concepts are kept out of every group.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_group_per_name")]

    def __str__(self) -> str:
        return self.name
