"""A bot that costs as little as Python allows: `fast_bot PORT [DELAY]`. Each path stands for another bot."""

import asyncio
import sys

import orjson

from examples.bot import decide


class Connection(asyncio.Protocol):
    def __init__(self, delay):
        self.delay, self.received = delay, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        head, ended, body = self.received.partition(b"\r\n\r\n")
        if not ended or len(body) < int(head.partition(b"Content-Length: ")[2].split(b"\r\n")[0]):
            return
        loop, self.received = asyncio.get_running_loop(), b""
        due, request = loop.time() + self.delay, orjson.loads(body)
        action = orjson.dumps(list(map(decide, request)) if isinstance(request, list) else decide(request))
        reply = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
        if self.delay:
            loop.call_at(due, self.transport.write, reply % (len(action), action))
        else:
            self.transport.write(reply % (len(action), action))


async def serve(port, delay="0"):
    server = await asyncio.get_running_loop().create_server(
        lambda: Connection(float(delay)), "127.0.0.1", int(port)
    )
    print("Listening", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
