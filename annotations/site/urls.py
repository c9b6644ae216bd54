from django.urls import path

from annotations.site import views
from annotations.site.demo import visitors

app_name = "site"
urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<int:project_id>/", views.project, name="project"),
    path("demo/<str:role>/<str:secret>/", visitors.enter, name="demo-enter"),
    path("demo/", visitors.switch, name="demo-switch"),
    path("health/live/", views.live, name="live"),
    path("health/ready/", views.ready, name="ready"),
]
