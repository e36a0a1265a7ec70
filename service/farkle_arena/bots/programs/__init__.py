"""Bots that are programs on this computer, which read requests and write actions as lines of JSON."""
