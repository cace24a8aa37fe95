"""Find and fit the free swing in a record, or ask which one is meant.

Start at fit.py, and then read choice.py. finder.py keeps the work that they share.

Prepare    samples.py checks the samples. repair.py and limits.py leave out the faulty ones
Search     search.py lists the rhythms that pass a rule: forecast.py, short.py or spectrum.py.
           harmonics.py joins overtones to their fundamental
Measure    measure.py fits one rhythm. stretch.py finds its ends, track.py its drift and wave.py its
           curve. envelope.py, nudge.py, ends.py and beats.py check that only friction acts on it.
           summary.py makes the result, and result.py prints it
Choose     choice.py sees whether the rhythms leave one answer, by compare.py and suspicion.py
Ask        doubt.py holds what is unclear, and questions.py puts it into words
"""
