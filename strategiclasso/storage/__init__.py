"""The stored format: what `result.json` holds for each command. Nothing is pickled.

Every stored key is written out in this package, so a result's classes can change while its files do
not. To store a new field, add its key to the command's schema, and give it a value in `format_1`.
"""
