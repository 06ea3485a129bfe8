"""From results and catalogs to one data set for each suite, with an audit of every row."""
