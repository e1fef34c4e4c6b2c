# shellcheck shell=bash
# The server that a fleet shares. The tests start their own, so Debian's default cluster is not needed.
debian postgresql-15
# A connection pooler to put in front of it, and what makes the pooler's certificate.
debian pgbouncer openssl
