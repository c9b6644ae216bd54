from django.http import HttpResponse
from django.urls import path

app_name = "mappings"
urlpatterns = [path("mappings/", lambda request, project_id: HttpResponse(), name="index")]
