# The shells that the sh shims and `shim env` are run in.
debian dash zsh fish busybox shellcheck strace
