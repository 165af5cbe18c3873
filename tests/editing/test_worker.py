import queue
import threading

import pytest

from neuralpreset_app.editing.worker import Lane, Request, Worker


class Desk:
    """A worker whose RENDER lane is held until `finish`."""

    def __init__(self):
        self.answers, self.seen, self.gate = queue.Queue(), [], threading.Event()
        self.worker, started = Worker(self.answers.put, self.seen.append), threading.Event()
        self.worker.submit(
            Request(Lane.RENDER, lambda: started.set() or self.gate.wait(), key="held")
        )
        started.wait()

    def request(self, value, lane=Lane.RENDER, **options):
        return Request(lane, lambda: value, self.seen.append, **options)

    def finish(self):
        self.gate.set()
        while not self.worker.idle:
            self.answers.get(timeout=60)()
        return self.seen


@pytest.fixture
def desk():
    threads, desk = set(threading.enumerate()), Desk()
    yield desk
    desk.gate.set()
    desk.worker.close()
    assert set(threading.enumerate()) <= threads


def test_the_newest_request_wins_and_urgent_ones_go_first(desk):
    desk.worker.submit(desk.request("swatch", priority=5))
    for strength in range(100):
        desk.worker.submit(desk.request(strength, key="preview"))
    assert desk.finish() == [99, "swatch"]


def test_scrolling_on_drops_what_left_the_view_and_repeats_nothing(desk):
    for keys in ("abc", ["c", "d", "held"]):
        desk.worker.submit_batch("view", [desk.request(key, key=key) for key in keys])
    assert desk.finish() == ["c", "d"]


def test_a_busy_lane_holds_up_no_other(desk):
    desk.worker.submit(desk.request("thumbnail", Lane.THUMBNAILS))
    desk.answers.get(timeout=60)()
    assert desk.seen == ["thumbnail"]


def test_a_failure_is_reported_and_the_lane_goes_on(desk):
    desk.worker.submit(Request(Lane.RENDER, lambda: 1 / 0))
    desk.worker.submit(desk.request("next"))
    failure, following = desk.finish()
    assert (type(failure), following) == (ZeroDivisionError, "next")
