"""A loopback proxy in front of a test's own Redis, which makes it distant or silent."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import suppress


class DistantRedis:
    """Everything that passes takes half of `round_trip` seconds each way. While `silent`, nothing passes."""

    def __init__(self, redis_server, round_trip=0.0):
        self.silent, self._socket, self._delay = False, str(redis_server.socket), round_trip / 2
        self._stopping, port = threading.Event(), Future()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(port),))
        self._thread.start()
        self.url = f"redis://127.0.0.1:{port.result()}/0"

    def close(self):
        self._stopping.set()
        self._thread.join()

    async def _serve(self, port):
        server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        port.set_result(server.sockets[0].getsockname()[1])
        await asyncio.to_thread(self._stopping.wait)
        server.close()

    async def _connect(self, from_client, to_client):
        with suppress(asyncio.CancelledError):
            from_redis, to_redis = await asyncio.open_unix_connection(self._socket)
            await asyncio.gather(self._carry(from_client, to_redis), self._carry(from_redis, to_client))

    async def _carry(self, reader, writer):
        loop = asyncio.get_running_loop()
        try:
            with suppress(OSError):
                while piece := await reader.read(2**16):
                    if not self.silent:
                        loop.call_later(
                            self._delay, lambda piece=piece: writer.is_closing() or writer.write(piece)
                        )
                await asyncio.sleep(self._delay)
        finally:
            writer.close()
