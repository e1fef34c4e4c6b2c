# shellcheck shell=bash
# GitHub's and Amazon's own clients, and moto, which stands for S3.
conda_forge gh gh=2.102.0
conda_forge aws awscli=2.36.47
conda_forge moto moto=5.1.22
