"""A rater's own queue and answers: all that the rating screen calls."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.projects.api.base import id_field, validated
from annotations.projects.models import Role
from annotations.studies import cards
from annotations.studies.access import StudyViewSet
from annotations.studies.api.serializers import FiniteField, Plain, code
from annotations.studies.models import Answer, Assignment
from annotations.studies.models.ratings import MAX_COMMENT
from annotations.studies.services import rating


class WantedCardsSerializer(Plain):
    ahead = serializers.IntegerField(min_value=0, max_value=rating.AHEAD, default=1, help_text="How many next pairs.")
    held = serializers.ListField(child=id_field(), max_length=100, default=list, help_text="Ids not to send again.")


class NewRatingSerializer(WantedCardsSerializer):
    answer = serializers.ChoiceField(Answer.choices, allow_null=True, help_text="Null undoes your answer.")
    key = serializers.UUIDField(required=False, help_text="A request with a key that was seen before adds nothing.")
    change = serializers.BooleanField(default=False, help_text="Needed to replace an answer that you gave earlier.")
    comment = serializers.CharField(max_length=MAX_COMMENT, allow_blank=True, default="")
    flagged = code(allow_blank=True, default="", help_text="The code of a concept that looks wrong.")
    seconds = FiniteField(min_value=0, required=False, help_text="How long the pair was on screen.")
    path_shown = serializers.BooleanField(required=False, allow_null=True)


class OwnAnswerSerializer(serializers.ModelSerializer[Assignment]):
    sides = serializers.ListField(child=serializers.DictField(), help_text="The left concept, then the right.")

    class Meta:
        model = Assignment
        fields = ("id", "sides", "answer", "comment", "flagged")


class PairCardSerializer(Plain):
    id = serializers.IntegerField(help_text="Yours alone: it tells nothing of the pair.")
    answer = serializers.ChoiceField(Answer.choices, allow_null=True)
    comment = serializers.CharField(allow_blank=True)
    flagged = serializers.CharField(allow_blank=True)
    left = serializers.DictField()
    right = serializers.DictField()
    path_shown = serializers.BooleanField()
    path = serializers.ListField(child=serializers.DictField(), allow_null=True)
    html = serializers.CharField(help_text="The pair as the rating screen draws it.")


class RatingQueueSerializer(Plain):
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="An estimate while there are more raters than each pair needs.")
    upcoming = serializers.ListField(child=serializers.IntegerField(), help_text="Empty once you have finished.")
    pairs = PairCardSerializer(many=True)


class Queue(mixins.ListModelMixin, StudyViewSet):
    """The pairs that you have been given, and your own answers."""

    roles = [Role.PHYSICIAN]
    blinded = False
    queryset = Assignment.objects.none()
    serializer_class = OwnAnswerSerializer
    filterset_fields = ["answer"]
    search_fields = ["pair__label_a", "pair__label_b", "comment"]

    def get_queryset(self) -> QuerySet[Assignment]:
        return rating.own_assignments(self.member, self.study)

    def _next(self, queue: rating.Queue, ahead: int, held: Collection[int]) -> Response:
        wanted = [pk for pk in queue.upcoming[:ahead] if pk not in held]
        pairs = cards.cards(self.study, rating.with_pairs(Assignment.objects.filter(pk__in=wanted))) if wanted else []
        return Response({"done": queue.rater.done, "total": queue.total, "upcoming": queue.upcoming, "pairs": pairs})

    @extend_schema(responses=PairCardSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        return Response(cards.cards(self.study, [self.get_object()])[0])

    @extend_schema(request=WantedCardsSerializer, responses=RatingQueueSerializer)
    @action(["POST"], detail=False)
    def next(self, request: Request, **kwargs: Any) -> Response:
        """Get your next pairs. Asking again gives the same ones."""
        wanted = validated(WantedCardsSerializer, request.data)
        return self._next(rating.take_pairs(self.member, self.study), **wanted)

    @extend_schema(request=NewRatingSerializer, responses=RatingQueueSerializer)
    @action(["POST"], detail=True)
    def answer(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Save an answer, and get your next pairs."""
        given = validated(NewRatingSerializer, request.data)
        ahead, held = given.pop("ahead"), given.pop("held")
        return self._next(rating.rate(self.member, self.study, pk, **given), ahead, held)

    @extend_schema(responses=PairCardSerializer(many=True), filters=False)
    @action(["GET"], detail=False, pagination_class=None)
    def practice(self, request: Request, **kwargs: Any) -> Response:
        """A few pairs from outside the study. They take no answers."""
        return Response(cards.practice_cards(self.study))
