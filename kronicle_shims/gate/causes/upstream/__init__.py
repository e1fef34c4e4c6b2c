"""Documents that changed on the branch that a policy names, and that this checkout has not merged."""
