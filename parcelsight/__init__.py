"""Settings, the embedded database and what all commands share."""
