from django.shortcuts import get_object_or_404

from annotations.mappings import visibility
from annotations.mappings.models import Map
from annotations.projects.models import Membership


def find_map(member: Membership, map_id: int) -> Map:
    return get_object_or_404(visibility.maps(member), pk=map_id)
