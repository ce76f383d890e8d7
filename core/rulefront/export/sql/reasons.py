"""A row's reasons as one text. Each true reason is followed by a mark, and the text is cut at the last that counts."""

from collections.abc import Callable, Sequence
from itertools import chain, count

from rulefront.export.sql.dialects import Dialect, case
from rulefront.export.sql.stages import Stages
from rulefront.rules.deciding.procedure import Guard
from rulefront.rules.deciding.reasons import JOINT, MOST_REASONS, NO_REASON, Slot


class Reasons:
    def __init__(self, lists: Sequence[Sequence[Slot]], dialect: Dialect) -> None:
        self.lists, self.dialect = lists, dialect
        written = set().union(*(reason.text for slots in lists for slot in slots for reason in slot))
        self.mark = next(mark for mark in chain("|~^", map(chr, count(0x2500))) if mark not in written)

    def marked(self, slots: Sequence[Slot], all_of: Callable[[Sequence[Guard]], str]) -> str:
        """All the reasons in these slots that are true of a row."""
        pieces, certain = [], ""
        for slot in filter(None, slots):
            if not slot[0].guards:
                certain += slot[0].text + self.mark
                continue
            otherwise = next((reason.text + self.mark for reason in slot if not reason.guards), "")
            branches = [(all_of(r.guards), self.dialect.text(r.text + self.mark)) for r in slot if r.guards]
            pieces += [*[self.dialect.text(certain)] * bool(certain), case(branches, self.dialect.text(otherwise))]
            certain = ""
        return self.dialect.joined([*pieces, self.dialect.text(certain)] if certain or not pieces else pieces)

    def shown(self, stages: Stages, marked: str) -> str:
        """The first reasons in the working column `marked`, joined as `predict` joins them."""
        spell, text, use = self.dialect.spell, self.dialect.text, stages.use
        mark, cut = text(self.mark), "1"
        if max(map(len, self.lists)) > MOST_REASONS:
            rest = marked
            for number in range(1, MOST_REASONS + 1):
                rest = stages.add(f"after_reason_{number}", spell("after", x=use(rest), mark=mark), is_text=True)
            cut = f"{spell('length', x=use(rest))} - 1"
        kept = spell("start", x=use(marked), length=f"{spell('length', x=use(marked))} - {cut}")
        return case([(f"{use(marked)} = ''", text(NO_REASON))], f"REPLACE({kept}, {mark}, {text(JOINT)})")
