# shellcheck shell=bash
# Tools that the tests only ask what they point at.
conda_forge docker docker-cli=29.5.2
conda_forge gcloud google-cloud-sdk=588.0.0

# `az account` needs none of the libraries for Azure's services, which take a gigabyte.
azure_cli() {
  local folder=$KRONICLE_TEST_TOOLS/az
  python3 -m venv "$folder" &&
    "$folder/bin/pip" install --quiet azure-cli-core==2.75.0 azure-mgmt-resource==23.3.0 &&
    "$folder/bin/pip" install --quiet --no-compile --no-deps azure-cli==2.75.0
}
once az azure_cli
