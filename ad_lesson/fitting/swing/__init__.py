"""Find and fit the free swing in a record, or ask which one is meant. fit.py starts it.

Prepare   samples.py, repair.py      check the samples, and leave out those that are faulty
Search    search.py                  list the rhythms, by the rules in forecast.py, short.py and
                                     spectrum.py. harmonics.py joins overtones to their fundamental
Choose    choice.py, questions.py    see whether the rhythms leave one answer, and ask if not
Measure   measure.py                 fit one rhythm: stretch.py finds its ends, track.py its drift,
                                     and wave.py its curve. envelope.py and beats.py check it
"""
