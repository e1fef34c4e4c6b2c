# shellcheck shell=bash
# The server that a fleet shares. The tests start their own, so Debian's default cluster is not needed.
debian postgresql-15
