"""Runs the real pip for each request, in a fork of one process that has already imported it.

Starting pip costs five times what a small install does. This file is run by the generated environment's Python:
`pip_server.py serve SOCKET FOLDER_WITH_PIP` starts the server, and `pip_server.py SOCKET ARGUMENTS` is `pip`.
"""

import _socket
import marshal
import os
import sys


def ask(address, arguments):
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(address)
    connection.sendall(marshal.dumps((arguments, os.getcwd())))  # noqa: PTH109 (pathlib is slow to import)
    connection.shutdown(_socket.SHUT_WR)
    answer = b"".join(iter(lambda: connection.recv(65536), b""))
    sys.stderr.buffer.write(answer[:-1])
    return answer[-1]


def serve(address, folder_with_pip):
    import gc
    import socket

    sys.path[0] = folder_with_pip
    sys.modules["_manylinux"] = None  # pip would search for this absent module hundreds of times.
    from pip._internal.cli.main import main

    # A first run imports all that an install needs, and fills pip's caches. The index must have this package.
    assert main(["install", "--quiet", "--dry-run", "warm-up"]) == 0
    gc.disable()
    listener = socket.create_server(address, family=socket.AF_UNIX)
    print("ready", flush=True)
    while True:
        connection, _ = listener.accept()
        with connection:
            arguments, folder = marshal.loads(connection.makefile("rb").read())
            if (child := os.fork()) == 0:
                _become_pip(main, arguments, folder, connection.fileno())
            connection.sendall(bytes([os.waitpid(child, 0)[1] != 0]))


def _become_pip(main, arguments, folder, output):
    status = 1
    try:
        os.chdir(folder)
        os.dup2(output, 1)
        os.dup2(output, 2)
        status = main(arguments)
    finally:
        sys.stdout.flush()
        os._exit(status)


if __name__ == "__main__":
    sys.exit(serve(*sys.argv[2:]) if sys.argv[1] == "serve" else ask(sys.argv[1], sys.argv[2:]))
