"""The texts that are kept with a run: the Workshop's rules, with undo and redo, and the report's notes."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import streamlit as st

from rulefront.dashboard.shell import layout
from rulefront.errors import InputError
from rulefront.runs.store import Run, Store

_WORDS = {"draft": "rules", "notes": "notes"}


@dataclass
class TypedText:
    """`stored` is the run's text as this tab last knew it. A newer one, from another tab, is never overwritten unasked.

    The form's keys hold `edits`, so that every change gives it fresh fields. `rule` is the one that it shows.
    """

    run_id: str
    kind: Literal["draft", "notes"]
    text: str
    stored: str
    earlier: list[tuple[str, int]] = field(default_factory=list)
    undone: list[tuple[str, int]] = field(default_factory=list)
    edits: int = 0
    rule: int = 0

    def write(self, text: str) -> None:
        if text != self.text:
            self.earlier.append((self.text, self.rule))
            self.undone.clear()
            self.text = text
        self._changed()

    def undo(self) -> None:
        self._step(self.earlier, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.earlier)

    def take(self, newer: str) -> None:
        self.stored = newer
        self.write(newer)

    def overrule(self, newer: str) -> None:
        self.earlier.append((newer, 0))
        self.stored = newer
        self._changed()

    def save(self) -> str | None:
        """Returns the other tab's text, if that is in the way. Nothing is kept on another visitor's run."""
        store = Store()
        run = store.run(self.run_id)
        found: str = getattr(run, self.kind)
        if not run.editable:
            return None
        if found not in (self.stored, self.text):
            return found
        if found != self.text:
            (store.set_draft if self.kind == "draft" else store.set_notes)(run.id, self.text)
        self.stored = self.text
        return None

    def _step(self, source: list[tuple[str, int]], destination: list[tuple[str, int]]) -> None:
        if source:
            destination.append((self.text, self.rule))
            self.text, self.rule = source.pop()
            self._changed()

    def _changed(self) -> None:
        self.edits += 1
        # `in_step` tries again, and has a page to tell the reason on.
        with suppress(InputError):
            self.save()


def current_draft(run: Run, kind: Literal["draft", "notes"] = "draft") -> TypedText:
    text = getattr(run, kind)
    return st.session_state.setdefault(f"{kind}_{run.id}", TypedText(run.id, kind, text, text))


def in_step(draft: TypedText) -> TypedText:
    """Follow what another tab has written. If both have written, ask."""
    words = _WORDS[draft.kind]
    # Always drawn, so that the fields below keep their places and their focus.
    with st.container(key=f"occasional_{draft.kind}"), layout.errors_shown():
        if (newer := draft.save()) is None:
            return draft
        if draft.text == draft.stored:
            draft.take(newer)
            layout.notice("info", f"These {words} were changed in another tab, and are shown as they are now.")
            return draft
        layout.notice("warning", f"Your change here is not stored yet: another tab has since stored these {words}.")
        st.code(newer, language=None, wrap_lines=True)
        with st.container(horizontal=True):
            st.button("Keep this tab's", on_click=draft.overrule, args=(newer,))
            st.button("Take the other tab's", on_click=draft.take, args=(newer,))
    return draft
