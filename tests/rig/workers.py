"""Workers that are forked with their libraries loaded, which saves each test mission a second."""

import multiprocessing
from multiprocessing.context import ForkServerProcess

from scout_agent.sources.formats.extract import warm
from scout_agent.sources.workers import _Worker

warm()
multiprocessing.set_forkserver_preload([__name__, "pebble"])


class ForkedWorker(ForkServerProcess, _Worker):
    pass
