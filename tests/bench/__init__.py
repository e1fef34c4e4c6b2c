"""`make bench`: whole processes, interleaved in one run, each beside its baseline."""
