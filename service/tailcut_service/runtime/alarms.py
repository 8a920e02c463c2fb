"""Making the failure of a server's own work known: in the log, the metrics and the health check."""

from tailcut_service.runtime import metrics
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import StoreError


class Alarm:
    """Whether one kind of work is failing. A failure is logged as it begins, changes and ends."""

    def __init__(self, name: str, subject: str) -> None:
        """`name` labels the metric, and `subject` is a plural that begins the log's sentences."""
        self.name = name
        self._subject = subject
        self._gauge = metrics.FAILING.labels(name)
        self._cause: type[Exception] | None = None

    @property
    def is_raised(self) -> bool:
        return self._cause is not None

    def fail(self, error: Exception) -> None:
        if type(error) is not self._cause:
            self._cause = type(error)
            self._gauge.set(1)
            if isinstance(error, StoreError):
                log.error("%s fail. %s", self._subject, error)
            else:
                log.error("%s fail.", self._subject, exc_info=error)

    def clear(self) -> None:
        if self._cause is not None:
            self._cause = None
            self._gauge.set(0)
            log.warning("%s work again.", self._subject)
