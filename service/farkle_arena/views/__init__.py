"""Stored things as typed, public values. The API sends them as they are, and the pages render them.

Each view is a TypedDict. The text beside a field is its description in the spec, whose schemas are derived
from these types, as are the columns of a CSV file.
"""
