"""Documents whose truth is a command's output. A kind of source is a file here, and a line in `kinds.py`."""
