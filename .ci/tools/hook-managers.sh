# Other owners of the pre-push hook, and a version manager whose shims call back.
debian git-lfs pre-commit
npm_packages hook-managers husky@9.1.7 lefthook@1.13.6
conda_forge mise mise=2026.4.3
