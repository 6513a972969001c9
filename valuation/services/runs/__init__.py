"""Reading a stored run. Everything that shows one goes through `reader.RunReader`."""
