"""Marshmallow schemas: they load every request, and describe every reply in the spec."""
