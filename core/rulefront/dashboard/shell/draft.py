"""The rule text being edited, with undo and redo."""

from dataclasses import dataclass, field

import streamlit as st

from rulefront.runs.store import Run, Store


@dataclass
class RuleDraft:
    """Widget keys hold `edits`, so that every change, undo included, gives the editor fresh fields."""

    text: str = ""
    earlier: list[str] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)
    edits: int = 0
    rule: int = 0

    def write(self, text: str) -> None:
        if text != self.text:
            self.earlier.append(self.text)
            self.undone.clear()
            self.text = text
        self.edits += 1

    def undo(self) -> None:
        self._step(self.earlier, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.earlier)

    def _step(self, source: list[str], destination: list[str]) -> None:
        if source:
            destination.append(self.text)
            self.text = source.pop()
            self.edits += 1


def current_draft(run: Run) -> RuleDraft:
    """Its text is kept with the run, so that a reload loses nothing."""
    draft = st.session_state.setdefault(f"draft_{run.id}", RuleDraft(run.draft))
    if draft.edits and draft.text != run.draft:
        Store().set_draft(run.id, draft.text)
    return draft
