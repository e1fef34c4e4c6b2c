"""Why something can be pending. Each cause finds, shows and settles its own."""
