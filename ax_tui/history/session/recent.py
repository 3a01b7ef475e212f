"""The timelines that one catch-up has built, so that a later stage does not build them again."""

from ax_tui.history.session.timeline import Timeline, timeline_of

# A first load has more than memory should hold. Those past this are built again if they are needed.
MAX_EVENTS = 5_000


class Timelines:
    """Use one only while no session's events or place can change."""

    def __init__(self) -> None:
        self._kept: dict[int, Timeline] = {}
        self._room = MAX_EVENTS

    def __reduce__(self) -> tuple[type["Timelines"], tuple[()]]:
        """A worker builds its own, which is quicker than being sent them."""
        return Timelines, ()

    def whole(self, number: int) -> Timeline:
        timeline = self._kept.get(number) or timeline_of(number)
        if number not in self._kept and (len(timeline.events) <= self._room or not self._kept):
            self._kept[number] = timeline
            self._room -= len(timeline.events)
        return timeline

    def with_steps(self, number: int) -> Timeline:
        """A session's timeline, for running checks. It may lack the events that no check can apply to."""
        return self._kept.get(number) or timeline_of(number, only_steps=True)
