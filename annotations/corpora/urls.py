from django.http import HttpResponse
from django.urls import path

app_name = "corpora"
urlpatterns = [path("corpora/", lambda request, project_id: HttpResponse(), name="index")]
