# shellcheck shell=bash
# PowerShell for the .ps1 shims. Wine, and a Windows Python with our dependencies, for the .cmd shims.
conda_forge powershell powershell=7.6.6
debian wine wine64

# windows_python PYTHON WHEEL...
windows_python() {
  local folder=$KRONICLE_TEST_TOOLS/windows-python
  micromamba create --yes --quiet --prefix "$folder" --platform win-64 --channel conda-forge "$1" &&
    python3 -m pip install --quiet --disable-pip-version-check --root-user-action ignore --no-compile \
      --platform win_amd64 --python-version 3.11 --only-binary :all: --target "$folder/Lib/site-packages" "${@:2}"
}

# Later releases of blake3 and cryptography call functions that Wine 8 lacks.
# pip picks by this machine's system, so it would leave out colorama, which click needs on Windows.
once windows-python windows_python python=3.11 blake3==0.4.1 cryptography==42.0.8 \
  click colorama platformdirs rfc8785 rich tomlkit
