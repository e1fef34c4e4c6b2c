"""One module per host, each an `events.Adapter`: payloads in, answers out, no I/O."""
