"""One module for each command, named after it (`verify_chain` is `verify-chain`), that defines `command`."""
