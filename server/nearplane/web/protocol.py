"""uvicorn's HTTP, with the limit on a request's headers that its fast parser lacks."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_MB = 1


class LimitedHttp(HttpToolsProtocol):
    _head_bytes: int | None = None  # None once the headers have ended.

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_MB * 1_000_000:
                self.send_400_response(f"The headers are over the limit of {MAX_HEAD_MB} MB")
