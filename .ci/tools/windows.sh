# shellcheck shell=bash
# PowerShell for the .ps1 shims. Wine, and a Windows Python with our dependencies, for the .cmd shims.
conda_forge powershell powershell=7.6.6
debian wine wine64

# windows_python PYTHON WHEEL...
windows_python() {
  local folder=$KRONICLE_TEST_TOOLS/windows-python
  micromamba create --yes --quiet --prefix "$folder" --platform win-64 --channel conda-forge "$1" &&
    python3 -m pip install --quiet --disable-pip-version-check --no-warn-conflicts --no-compile \
      --platform win_amd64 --python-version 3.11 --only-binary :all: --target "$folder/Lib/site-packages" "${@:2}"
}

# blake3 1.x does not load under Wine 8. distlib has the launcher that makes an .exe of a script.
# pip reads a requirement's conditions for this system, so it would leave out colorama, which click needs on Windows.
once windows-python windows_python python=3.11 blake3==0.4.1 click==8.5.1 colorama==0.4.6 cryptography==42.0.8 \
  distlib==0.4.0 platformdirs==4.16.0 rfc8785==0.1.4 rich==15.0.0
