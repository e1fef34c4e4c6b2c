# shellcheck shell=bash
# Runs a command under a wrong clock.
debian faketime
