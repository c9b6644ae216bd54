from django.shortcuts import render
from django.urls import path

from annotations.projects.models import Role
from annotations.studies.access import study_page

stub = study_page(Role.RESEARCHER)(
    lambda request, member, study: render(request, "studies/base.html", {"study": study})
)
urlpatterns = [path("studies/<int:study_id>/dashboard/", stub, name="dashboard")]
