"""A folder for each section of `kronicle --help`, and in it a module for each command that defines `command`.

A module is named after its command: `verify_chain` is `verify-chain`.
"""
