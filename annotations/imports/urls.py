from django.http import HttpResponse
from django.urls import path

app_name = "imports"
urlpatterns = [path("imports/", lambda request, project_id: HttpResponse(), name="index")]
