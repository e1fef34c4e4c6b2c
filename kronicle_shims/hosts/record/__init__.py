"""Recording what an agent was shown, and what it wrote."""
