"""The commands that install, ask and operate the gate."""
