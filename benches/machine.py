"""What the figures of a run were measured with."""

import os
import platform

import cpuinfo

import kscale
from benches.generator.boilerplate import Json
from kscale import _core


def describe() -> Json:
    threads, instructions = _core.runtime()
    return {
        "kscale": kscale.__version__,
        "threads": threads,
        "instructions": instructions,
        "cpu": cpuinfo.get_cpu_info().get("brand_raw", platform.machine()),
        "cores": os.cpu_count(),
        "system": platform.system(),
        "python": platform.python_version(),
    }


def headline(description: Json) -> str:
    return "kscale {kscale}, {threads} threads, {instructions}; {cores} cores of {cpu}".format_map(description)
