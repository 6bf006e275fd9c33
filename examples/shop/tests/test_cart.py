import asyncio
import unittest


async def total(prices):
    await asyncio.sleep(0)
    return sum(prices)


class CartTest(unittest.IsolatedAsyncioTestCase):
    def test_an_empty_cart_is_free(self):
        self.assertEqual(asyncio.run(total([])), 0)

    async def test_prices_add_up(self):
        self.assertEqual(await total([2, 3]), 5)

    async def test_a_refund_is_taken_off(self):
        self.assertEqual(await total([5, -2]), 3)
