"""Settings, the embedded database and what all commands share."""

__version__ = "0.4.0"
