"""The hash-chained store of documents, and of who read them. It knows nothing of the gate."""
