import asyncio
import socket

from tailcut_service.api.http.write_buffer import BufferedTransport


def test_a_write_to_a_connection_that_has_ended_holds_up_no_other():
    async def write(*ends):
        loop = asyncio.get_running_loop()
        opened = [await loop.create_connection(asyncio.Protocol, sock=end) for end in ends]
        ended, other = (BufferedTransport(transport) for transport, _ in opened)
        ended.write(b"last")
        ended.write_eof()
        for transport in (ended, other, other):
            transport.write(b"more")
        await asyncio.sleep(0)
        for transport, _ in opened:
            transport.close()

    (one, first), (two, second) = socket.socketpair(), socket.socketpair()
    with first, second:
        asyncio.run(write(one, two))
        assert (first.recv(99), second.recv(99)) == (b"last", b"moremore")
