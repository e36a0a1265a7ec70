"""Runs a `socketserver` server in a thread."""

import socket
import threading


def serve_in_thread(server):
    """Returns a function that stops the server.

    `serve_forever` polls for the stop, and the tests have many servers that mostly wait.
    """
    stopping = threading.Event()

    def serve():
        while not stopping.is_set():
            server.handle_request()

    def stop():
        stopping.set()
        socket.create_connection(server.server_address).close()
        thread.join()
        server.socket.close()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    return stop
