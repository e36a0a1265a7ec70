"""The HTTP service: its server, the API and the pages."""
