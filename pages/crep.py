"""What does CREP measure?"""

from rulefront.dashboard import crep_lesson
from rulefront.dashboard.shell import layout

with layout.page():
    layout.heading("What is CREP?", "The number of conditions that a reader checks, on average, to reach a decision.")
    crep_lesson.show()
