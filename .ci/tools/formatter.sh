# A formatter, for the changes that are an agent's own.
npm_packages formatter prettier@3.6.2
