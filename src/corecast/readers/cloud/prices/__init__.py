"""The prices of instances. `lists` reads a published list, and `table` has their common form."""
