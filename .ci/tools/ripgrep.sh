# shellcheck shell=bash
# What agents search with.
conda_forge ripgrep ripgrep=14.1.1
