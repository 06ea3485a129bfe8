"""Which code runs when, from sampled call stacks.

`sides` is the way in. `marks` says what each stack tells of the program, and `stages` finds the
phases from that. `usage` adds up the time in them, `names` names them, and `changes` and `lead`
compare two sides.
"""
