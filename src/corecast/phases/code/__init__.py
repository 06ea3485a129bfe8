"""Which code runs when, from sampled call stacks.

`marks` says what each stack tells of the program, `stages` finds the phases from that, and `names`,
`functions` and `changes` describe them.
"""
