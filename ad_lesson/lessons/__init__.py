"""The course: a folder for each notebook, holding what only that notebook needs.

exercises.py    its EXERCISES, which `check` finds by name
figures.py      its figures, which ad_lesson.figures lists
data.py         its data, which ad_lesson.data lists

No lesson imports another. What two of them share is in figures/, exercises/, tables/ or data/.
"""
