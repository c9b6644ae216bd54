from django.http import HttpResponse
from django.urls import path

app_name = "studies"
urlpatterns = [path("studies/", lambda request, project_id: HttpResponse(), name="index")]
