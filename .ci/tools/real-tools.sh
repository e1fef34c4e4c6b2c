# shellcheck shell=bash
# The tools that change the world, and the servers that stand for the world.
conda_forge terraform terraform=1.15.5 opentofu=1.11.5
conda_forge kubernetes kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0
# Later releases of verdaccio need Node.js 22.
npm_packages verdaccio verdaccio@6.1.6
