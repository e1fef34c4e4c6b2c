# Other owners of the pre-push hook, and a version manager whose shims call back.
debian git-lfs pre-commit
# lefthook's install script would put its hooks into this checkout.
npm_packages hook-managers --ignore-scripts husky@9.1.7 lefthook@1.13.6
conda_forge mise mise=2026.4.3
