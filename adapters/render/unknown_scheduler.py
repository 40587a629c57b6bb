"""Advice for a pod whose scheduler has no profile."""

import re

from kscale.adapters.render.page import Page

_MESSAGE = re.compile(r'asks for the unknown scheduler "(.*?)"')


def remedy_for(message: str | None) -> str | None:
    """None unless that is what the message is about."""
    found = _MESSAGE.search(message or "")
    return found and f"Say how it schedules, with --profile={found[1]}=spread or --scheduler-config-file."


def write_remedy(page: Page, message: str | None, indent: int) -> None:
    if remedy := remedy_for(message):
        page.facts([(("Fix:", "cyan"), remedy)], indent=indent)
