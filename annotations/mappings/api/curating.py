"""A map's items, and the steps that curators take on them."""

from typing import Any

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.mappings import filters, steps, visibility, workbench
from annotations.mappings.api.base import MapPartViewSet
from annotations.mappings.bulk import BULK_ACTIONS, bulk_counts, decide_in_bulk
from annotations.mappings.decisions import ACTIONS, Edit, Target, decide
from annotations.mappings.models import Decision, Item, State, Step
from annotations.projects.api.base import id_field, validated
from annotations.projects.models import Role
from annotations.terminologies.models import MAX_CODE_LENGTH
from scoring.mapping.links import NoMapReason, Perspective, Relation

MAX_EDITS, MAX_TARGETS, MAX_TEXT = 200, 50, 4000
MAX_CHANGES = 1000


def _code(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_CODE_LENGTH, **options)


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_TEXT, required=False, allow_blank=True, help_text=help_text)


def _choice(values: Any) -> serializers.ChoiceField:
    return serializers.ChoiceField([str(value) for value in values], required=False, allow_blank=True)


class MapItemFilterSerializer(serializers.Serializer[Any]):
    show = serializers.ChoiceField([(key, label) for key, (label, _) in filters.VIEWS.items()], default="all")
    section = serializers.CharField(max_length=200, default="", allow_blank=True, trim_whitespace=False)
    q = serializers.CharField(max_length=200, default="", allow_blank=True, help_text="Words of the code or label.")


class MapItemQuerySerializer(MapItemFilterSerializer):
    after = id_field(
        min_value=0, required=False, help_text="Start after this item: unlike a page, that holds while items leave."
    )


class MapItemSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    code = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    section = serializers.CharField()
    version = serializers.IntegerField(help_text="Send it with an edit, so that a stale one is refused.")
    state = serializers.ChoiceField(State.choices)
    flagged = serializers.BooleanField()
    recheck = serializers.BooleanField(help_text="Whether an upgrade has queued it for checking.")
    proposer = serializers.IntegerField(help_text="The user whose decision awaits review, or 0.")
    assignee = serializers.IntegerField(allow_null=True)


class MapItemDetailSerializer(MapItemSerializer):
    retired = serializers.BooleanField()
    concept = serializers.DictField(allow_null=True)
    perspective = serializers.CharField(allow_blank=True, help_text="What its wording suggests.")
    suggestions = serializers.ListField(child=serializers.DictField())
    no_target = serializers.BooleanField(help_text="Whether it probably has none.")
    no_target_reason = serializers.CharField(allow_blank=True)
    offer = serializers.CharField(help_text="Send it with an edit, to record which suggestions were seen.")
    links = serializers.ListField(child=serializers.DictField())
    rejections = serializers.ListField(child=serializers.DictField())
    targets = serializers.DictField(help_text="By code, each concept that the other fields name.")
    blind_decisions = serializers.ListField(child=serializers.DictField(), help_text="Once both are in.")
    siblings = serializers.ListField(child=serializers.DictField())
    notices = serializers.ListField(child=serializers.DictField(), help_text="What an upgrade changed.")
    history = serializers.ListField(child=serializers.DictField())


class CandidateQuerySerializer(serializers.Serializer[Any]):
    code = _code()


class MapChangesQuerySerializer(serializers.Serializer[Any]):
    since = id_field(min_value=0, help_text="The revision that you have seen.")


class MapChangesSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    ranked = serializers.IntegerField(help_text="Rises each time that the suggestions change.")
    counts = serializers.DictField(required=False)
    items = MapItemSerializer(many=True, help_text=f"Up to {MAX_CHANGES:,}.")


class MapTargetSerializer(serializers.Serializer[Any]):
    code = _code()
    relation = _choice(Relation)
    perspective = _choice(Perspective)
    note = _text("Goes into exports.")


class MapEditSerializer(serializers.Serializer[Any]):
    item = _code(help_text="Its code.")
    version = id_field(min_value=0, help_text="Of the item, as you saw it.")
    action = serializers.ChoiceField([action.value for action in ACTIONS])
    targets = serializers.ListField(child=MapTargetSerializer(), max_length=MAX_TARGETS, default=list)
    reason = _choice(NoMapReason)
    note = _text("On there being no target. Goes into exports.")
    comment = _text("Stays in the item's history.")
    to = _code(required=False, help_text="The item that a retired item's decision is carried to.")
    offer = serializers.CharField(max_length=20_000, required=False)


class NewMapStepSerializer(serializers.Serializer[Any]):
    key = serializers.UUIDField(required=False, help_text="Send the same one with a retry.")
    edits = serializers.ListField(child=MapEditSerializer(), allow_empty=False, max_length=MAX_EDITS)


class BulkMapStepSerializer(MapItemFilterSerializer):
    key = serializers.UUIDField(required=False)
    action = serializers.ChoiceField([(key.value, each.label) for key, each in BULK_ACTIONS.items()])
    revision = id_field(min_value=0, help_text="Of the map, when you counted the items.")
    relation = _choice(Relation)
    reason = _choice(NoMapReason)


class MapStepSerializer(serializers.ModelSerializer[Step]):
    class Meta:
        model = Step
        fields = ["id", "time", "action", "bulk", "item_count", "undoes"]


class MapStepResultSerializer(serializers.Serializer[Any]):
    step = MapStepSerializer(allow_null=True, help_text="Null if nothing changed.")
    items = MapItemSerializer(many=True, help_text=f"The first {MAX_EDITS} that it changed.")
    counts = serializers.DictField()


class MapDecisionSerializer(serializers.ModelSerializer[Decision]):
    item = serializers.CharField(source="item.code")
    curator = serializers.CharField(source="step.user.username")
    time = serializers.DateTimeField(source="step.time")

    class Meta:
        model = Decision
        fields = ["id", "item", "curator", "time", "action", "blind", "state", "flagged", "comment", "links", "offered"]


class MapDecisionQuerySerializer(serializers.Serializer[Any]):
    item = _code(required=False, help_text="Its code.")


class Items(MapPartViewSet):
    """The source concepts that a map covers, as you may see them."""

    queryset = Item.objects.none()
    serializer_class = MapItemSerializer
    filter_backends = []
    lookup_url_kwarg = "item_id"

    def get_queryset(self) -> QuerySet[Any]:
        return visibility.all_items(self.member, self.map).select_related("suggestions")

    @extend_schema(parameters=[MapItemQuerySerializer])
    def list(self, request: Request, **kwargs: Any) -> Response:
        asked = validated(MapItemQuerySerializer, request.query_params)
        last = get_object_or_404(self.map.items, pk=asked.pop("after")) if "after" in asked else None
        found = filters.matching(self.member, self.map, **asked)
        if last:
            found = found.filter(Q(section__gt=last.section) | Q(section=last.section, code__gt=last.code))
        return self.page_of(found.values(*workbench.ROW_FIELDS))

    @extend_schema(responses=MapItemDetailSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        return Response(workbench.item_detail(self.member, self.map, self.get_object()))

    @extend_schema(parameters=[CandidateQuerySerializer], responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def candidate(self, request: Request, **kwargs: Any) -> Response:
        """Any concept of the target, with the relation and perspective that would be preselected for this item."""
        item, code = self.get_object(), validated(CandidateQuerySerializer, request.query_params)["code"]
        source = self.map.source.find([item.code]).get(item.code)
        target = get_object_or_404(self.map.target.concepts, code=code)
        return Response(workbench.candidate(self.map, item, source, target))

    @extend_schema(parameters=[MapChangesQuerySerializer], responses=MapChangesSerializer)
    @action(["GET"], detail=False)
    def changes(self, request: Request, **kwargs: Any) -> Response:
        """What has changed since a revision."""
        since = validated(MapChangesQuerySerializer, request.query_params)["since"]
        news: dict[str, Any] = {"revision": self.map.revision, "ranked": self.map.ranked, "items": []}
        if since < self.map.revision:
            changed = visibility.all_items(self.member, self.map).filter(revision__gt=since).order_by()
            news["items"] = changed.values(*workbench.ROW_FIELDS)[:MAX_CHANGES]
            news["counts"] = visibility.counts(self.member, self.map)
        return Response(news)


class Steps(mixins.ListModelMixin, MapPartViewSet):
    """Your own steps on a map, newest first. Each is saved whole and can be undone whole."""

    roles = [Role.CURATOR]
    queryset = Step.objects.none()
    serializer_class = MapStepSerializer
    lookup_url_kwarg = "step_id"
    filterset_fields = ["action", "bulk"]

    def get_queryset(self) -> QuerySet[Step]:
        return self.map.steps.filter(user=self.member.user)

    def _result(self, step: Step | None) -> Response:
        touched = Decision.objects.filter(step=step.pk if step else 0).values("item")
        items = visibility.all_items(self.member, self.map).filter(pk__in=touched).values(*workbench.ROW_FIELDS)
        counts = visibility.counts(self.member, self.map)
        return Response({"step": step and MapStepSerializer(step).data, "items": items[:MAX_EDITS], "counts": counts})

    @extend_schema(request=NewMapStepSerializer, responses={200: MapStepResultSerializer})
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Decide one item or several. If any has changed since you saw it, nothing is saved."""
        asked = validated(NewMapStepSerializer, request.data)
        edits = [Edit(**edit | {"targets": [Target(**each) for each in edit["targets"]]}) for edit in asked["edits"]]
        return self._result(decide(self.member, self.map, edits, asked.get("key")))

    @extend_schema(request=None, responses=MapStepResultSerializer)
    @action(["POST"], detail=True)
    def undo(self, request: Request, **kwargs: Any) -> Response:
        return self._result(steps.undo(self.member, self.get_object()))

    @extend_schema(parameters=[MapItemFilterSerializer], responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=False)
    def bulk(self, request: Request, **kwargs: Any) -> Response:
        """How many of the items that a filter finds each bulk action would change."""
        found = filters.matching(self.member, self.map, **validated(MapItemFilterSerializer, request.query_params))
        return Response({"revision": self.map.revision, "counts": bulk_counts(self.member, found)})

    @extend_schema(request=BulkMapStepSerializer, responses=MapStepResultSerializer)
    @bulk.mapping.post
    def act_in_bulk(self, request: Request, **kwargs: Any) -> Response:
        """Act on every item that a filter finds."""
        asked = validated(BulkMapStepSerializer, request.data)
        found = filters.matching(self.member, self.map, *(asked.pop(name) for name in ("show", "section", "q")))
        return self._result(decide_in_bulk(self.member, self.map, found, **asked))


@extend_schema(parameters=[MapDecisionQuerySerializer])
class Decisions(mixins.ListModelMixin, MapPartViewSet):
    """Every decision that you may see, newest first, with what was offered before it."""

    queryset = Decision.objects.none()
    serializer_class = MapDecisionSerializer
    filterset_fields = ["action", "state"]

    def get_queryset(self) -> QuerySet[Decision]:
        found = visibility.decisions(self.member, self.map).select_related("item")
        code = validated(MapDecisionQuerySerializer, self.request.query_params).get("item")
        return found.filter(item__code=code) if code else found
