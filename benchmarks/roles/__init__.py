"""How often columns get the wrong role, or miss theirs."""
