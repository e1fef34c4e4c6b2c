"""kronicle's supported interface is its command line. Every module in this package is private."""

__version__ = "0.2.0"
