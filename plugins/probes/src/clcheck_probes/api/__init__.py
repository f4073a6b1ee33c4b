"""probes.api: the core API."""
