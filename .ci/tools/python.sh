# shellcheck shell=bash
# The newest Python. The gate's path uses private modules of the interpreter, which change between versions.
conda_forge newest-python python=3.15.1
