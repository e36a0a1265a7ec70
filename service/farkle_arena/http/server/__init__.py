"""Gunicorn with gevent, its deadlines for slow clients, and its thread for long reads."""
