"""From files to arrays.

A *source* (`sources`) gives a table's cells in chunks (`cells`). One `scan` turns them into numbers
and codes, and learns the columns' `contents`. What takes its rows makes a `table` for an audit, or
a `partial_summary` that `summarize` adds to others. A `plan` says what a table's columns become:
`features`, or the `roles` of subjects and recoded labels. A `published` table is small, and read
whole.
"""
