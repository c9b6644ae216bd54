from django.urls import path

from annotations.site import views

app_name = "site"
urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<int:project_id>/", views.project, name="project"),
    path("health/live/", views.live, name="live"),
    path("health/ready/", views.ready, name="ready"),
]
