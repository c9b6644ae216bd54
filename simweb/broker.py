"""The embedded message broker: kombu's SQLAlchemy transport, on a SQLite file of its own."""

from typing import Any

from kombu.transport import sqlalchemy


class Channel(sqlalchemy.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        message = super()._get(queue)
        # The transport only hides a delivered message, so its table would grow for ever.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message


class Transport(sqlalchemy.Transport):
    Channel = Channel
    polling_interval = 0.1
