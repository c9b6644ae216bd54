from django.http import HttpResponse
from django.urls import path

app_name = "terminologies"
urlpatterns = [path("terminologies/", lambda request, project_id: HttpResponse(), name="index")]
