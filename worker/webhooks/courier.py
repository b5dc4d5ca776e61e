"""The claim-and-send loop of webhook deliveries."""

import asyncio
import threading
from contextlib import suppress

import structlog

from graphlabel.core.errors import GraphLabelError
from graphlabel.settings import Settings
from graphlabel.store import Store, UnavailableError
from graphlabel.store.webhooks.deliveries import ClaimedDelivery, Missed
from graphlabel.worker.slot import worker_name
from graphlabel.worker.webhooks.sending import send

log = structlog.get_logger()

_LOOK_SECONDS = 0.5


class Courier(threading.Thread):
    """Calls each webhook from a thread of its own, one delivery at a time. So a slow receiver
    holds up only its own events, and training holds up none.
    """

    def __init__(self, store: Store, settings: Settings, stopping: threading.Event) -> None:
        super().__init__(name="courier", daemon=True)
        self.woken = threading.Event()
        self._deliveries = store.deliveries
        self._settings = settings
        self._stopping = stopping
        self._calls: dict[str, threading.Thread] = {}
        """Those under way, by their webhook's id."""

    def run(self) -> None:
        while not self._stopping.is_set():
            self.woken.clear()
            seconds = _LOOK_SECONDS
            try:
                if self._start_next():
                    continue
            except GraphLabelError as error:
                log.warning("deliveries_skipped", code=error.code, detail=error.detail)
                seconds = self._settings.sweep_seconds
            except Exception:
                log.exception("courier_error")
            if not self._stopping.is_set():
                self.woken.wait(seconds)
        for call in [*self._calls.values()]:
            call.join()

    def _start_next(self) -> bool:
        delivery = self._deliveries.claim(worker_name(), busy_webhooks=[*self._calls])
        if delivery is None:
            return False
        call = threading.Thread(target=self._deliver, args=(delivery,), daemon=True)
        self._calls[delivery.webhook_id] = call
        call.start()
        return True

    def _deliver(self, delivery: ClaimedDelivery) -> None:
        structlog.contextvars.bind_contextvars(
            webhook_id=delivery.webhook_id, delivery_id=delivery.id, attempt=delivery.attempt
        )
        # Whatever goes wrong here, the lease runs out and the delivery is tried again.
        try:
            self._record(delivery, asyncio.run(self._send_under_lease(delivery)))
        except GraphLabelError as error:
            log.warning("delivery_not_recorded", code=error.code)
        except Exception:
            log.exception("courier_error")
        finally:
            del self._calls[delivery.webhook_id]
            self.woken.set()

    async def _send_under_lease(self, delivery: ClaimedDelivery) -> int | Missed | None:
        """None if the call was broken off, because the worker is stopping or lost the lease."""
        call = asyncio.create_task(send(delivery, self._settings.webhook_hosts))
        while True:
            await asyncio.wait([call], timeout=min(1, self._settings.lease_seconds / 4))
            if call.done():
                return call.result()
            if self._stopping.is_set():
                return None
            with suppress(UnavailableError):
                if not await asyncio.to_thread(self._deliveries.renew, delivery):
                    return None

    def _record(self, delivery: ClaimedDelivery, outcome: int | Missed | None) -> None:
        if outcome is None:
            self._deliveries.release(delivery)
        elif isinstance(outcome, Missed):
            self._deliveries.retry(delivery, outcome)
            log.warning("delivery_failed", code=outcome.code, detail=outcome.detail)
        else:
            self._deliveries.succeed(delivery, outcome)
            log.info("delivered", status=outcome)
