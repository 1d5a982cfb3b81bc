import asyncio

from nearplane.web.convoys import Convoys


def test_waiting_calls_go_together_and_one_s_error_is_not_another_s():
    served = []

    def invert(numbers):
        replies = [1 / number for number in numbers]
        served.append(list(numbers))
        return replies

    async def ask(*numbers):
        convoys = Convoys(invert)
        calls = (convoys.join("key", number) for number in numbers)
        return await asyncio.gather(*calls, return_exceptions=True)

    assert asyncio.run(ask(1, 2, 4)) == [1, 0.5, 0.25]
    first, failed, last = asyncio.run(ask(1, 0, 4))
    assert (first, type(failed), last) == (1, ZeroDivisionError, 0.25)
    assert served == [[1, 2, 4], [1], [4]]
