"""`orient`: a briefing on what has changed."""
