"""Keeps a log of decisions on one page, the newest last."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from componentize_py_types import Err
from wikicell import Plugin, config, refusal
from wit_world.imports import context, edit, pages
from wit_world.imports.types import Change, PagePath, PageRef_Path

ATTEMPTS = 5
# Someone else changed the log, or created it, between our read and our write.
LOST_RACE = ("stale", "exists")


@dataclass
class Settings:
    page: Annotated[str, "The path of the log.", {"minLength": 1}] = "decisions"
    title: Annotated[str, "Its title, if it has to be created.", {"minLength": 1}] = "Decision log"


@dataclass
class Decision:
    title: Annotated[str, "What was decided, in one line.", {"pattern": r"\S", "maxLength": 120}]
    why: Annotated[str, "Markdown: the reasons, and what else was considered.", {"pattern": r"\S"}]


plugin = Plugin("decision-log", "0.1.0", "Keeps a dated log of decisions", Settings)


@plugin.tool("pages", "edit", guidance="When people settle a question, offer to log_decision.")
def log_decision(decision: Decision) -> object:
    """Add a decision to the end of the decision log, with today's date and your user's name."""
    title = " ".join(decision.title.split())
    heading = f"{datetime.now(UTC).date().isoformat()}: {title}"
    entry = f"## {heading}\n\n{decision.why.strip()}\n\nLogged by {context.caller()}.\n"
    for _ in range(ATTEMPTS):
        try:
            written = append(entry, f"Log a decision: {title}")
        except Err as refused:
            if refused.value.code not in LOST_RACE:
                raise
        else:
            answer = {"url": written.page.url, "versionId": written.version_id, "heading": heading}
            return answer | ({"brokenLinks": written.broken_links} if written.broken_links else {})
    raise refusal("busy", "The log keeps changing, and nothing was written. Try again shortly.")


def append(entry: str, reason: str) -> edit.Written:
    settings, change = config(Settings), Change()
    at = PagePath(settings.page, None)
    try:
        page = pages.open(PageRef_Path(at))
    except Err as refused:
        if refused.value.code != "not-found":
            raise
        change.title(settings.title)
        change.content(entry)
        return edit.create_page(at, change, reason)
    text = page.text()
    if text.format() != pages.Format.SOURCE:
        # Writing back what readers see would drop the page's comments.
        raise refusal("forbidden", "Adding to the log takes the permission read:source.")
    change.content(f"{text.slice(0, text.length()).rstrip()}\n\n{entry}")
    # All of the page was read, however long it is.
    change.rewrite()
    return edit.update_page(PageRef_Path(at), page.version_id(), change, reason)


WitWorld = plugin.world()
