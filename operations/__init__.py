"""Running an installation: the server, backups and the demo with its generated town."""
