import threading

from nearplane.worker.turns import Turns, Urgency
from tests.support.server import wait_for


def test_a_pause_lets_only_more_urgent_work_in():
    turns, order = Turns(), []

    def work(urgency):
        with turns.take(urgency):
            order.append(urgency)

    with turns.take(Urgency.IMPORT):
        threads = [threading.Thread(target=work, args=(each,)) for each in reversed(Urgency)]
        for thread in threads:
            thread.start()
        wait_for(lambda: len(turns._waiting) == len(threads))
        turns.pause()
        assert order == [Urgency.SOMEONE_IS_WAITING, Urgency.RETRAINING]
    for thread in threads:
        thread.join()
    assert order == list(Urgency)
