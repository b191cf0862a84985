"""A bot in your own nursery: python examples/trio_bot.py ws://127.0.0.1:5555/ws"""

import sys

import trio

import hyperbot


async def main(url: str) -> None:
    bot = hyperbot.Bot("Ada")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(narrate, bot.decisions())
        ticket = bot.order("woodcutting:3")
        await nursery.start(bot.play, url)
        ending = await ticket.outcome()
        print(f"{ending.goal} is {ending.outcome}, with {bot.status.inventory['logs']} logs")
        bot.stop()


async def narrate(decisions: hyperbot.Feed[hyperbot.Decided]) -> None:
    async for decision in decisions:
        print(f"{decision.choice}, by {decision.by}: {decision.reason}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    trio.run(main, sys.argv[1])
