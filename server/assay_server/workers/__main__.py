"""A worker beside the first, which gives it a plan on standard input and two sockets."""

import asyncio
import logging
import pickle
import socket
import sys

from aiohttp import web

from assay import AssayError
from assay_server.app import create_app
from assay_server.workers.channel import Channel
from assay_server.workers.connections import take_over
from assay_server.workers.process import Plan, run_loop, serving, stop_on_signals, until_first
from assay_server.workers.team import TEAM

log = logging.getLogger("assay_server.workers")


def main(plan: Plan, calls: socket.socket, line: socket.socket) -> None:
    scorer, database = plan.prepare()
    if scorer.model != plan.model:
        raise AssayError(f"--model now holds {scorer.model}, not {plan.model}. Restart the server")
    run_loop(_work(create_app(scorer, database, plan.policy), calls, line))


async def _work(app: web.Application, calls: socket.socket, line: socket.socket) -> None:
    stop = stop_on_signals()
    app[TEAM].first = first = await Channel.over(calls)
    async with serving(app) as taker:
        # It outlasts the block, since the last requests may need the first worker.
        listening = asyncio.create_task(first.listen(app))
        await until_first(take_over(line, taker), stop.wait())
    listening.cancel()


if __name__ == "__main__":
    try:
        ends = (socket.socket(fileno=int(number)) for number in sys.argv[1:])
        main(pickle.load(sys.stdin.buffer), *ends)
    except (AssayError, OSError) as error:
        log.error("A worker cannot start: %s.", error)
        sys.exit(1)
