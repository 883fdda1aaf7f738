"""An S3 server and a web server on the loopback, whose transfers a test can hold up."""

import threading
from contextlib import contextmanager

from werkzeug import Request, Response
from werkzeug.exceptions import NotFound
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.utils import send_from_directory


def web_folder(root, *, ranges=True):
    """Serves a folder, and takes PUT as a WebDAV server does."""

    @Request.application
    def application(request):
        name = request.path.lstrip("/")
        if request.method == "PUT":
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(request.get_data())
            return Response(status=201)
        if not (root / name).is_file():
            return NotFound()
        return send_from_directory(root, name, request.environ, conditional=ranges)

    return application


class Server:
    def __init__(self, application):
        self.url = None
        # Method, path and Range header.
        self.requests = []
        self.holding = threading.Event()
        self._application = application
        self._hold = None
        self._released = threading.Event()

    def hold(self, method, name):
        """Stops the next such upload before it is stored, or such a download halfway."""
        self._hold = (method, name)
        self.holding.clear()
        self._released.clear()

    def release(self):
        self._hold = None
        self._released.set()

    def __call__(self, environ, start_response):
        method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        self.requests.append((method, path, environ.get("HTTP_RANGE")))
        if not (self._hold and self._hold[0] == method and path.endswith(self._hold[1])):
            yield from self._application(environ, start_response)
            return
        if method == "GET":
            body = b"".join(self._application(environ, start_response))
            yield body[: len(body) // 2]
        self.holding.set()
        self._released.wait()
        raise ConnectionError


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def serving(application):
    server = Server(application)
    listener = make_server("127.0.0.1", 0, server, threaded=True, request_handler=_Quiet)
    server.url = f"http://127.0.0.1:{listener.port}"
    threading.Thread(target=listener.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server
    finally:
        server.release()
        listener.shutdown()
