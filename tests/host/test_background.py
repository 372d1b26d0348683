import threading

from pot_engine.host.background import Background


def test_closing_drops_the_questions_that_were_not_yet_sent():
    background, release, started = Background(), threading.Event(), threading.Semaphore(0)
    before, sent = set(threading.enumerate()), []

    def work():
        sent.append(1)
        started.release()
        release.wait(120)

    for key in range(10):
        assert background.outcome(key, work, 0) is None
    assert all(started.acquire(timeout=120) for _ in range(4))
    background.close()
    release.set()
    for thread in set(threading.enumerate()) - before:
        thread.join(120)
    assert len(sent) == 4
