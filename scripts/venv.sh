# Sourced by setup.sh and test.sh.

# make_venv FOLDER: create a virtual environment, unless a working one is there.
# onnxruntime has no build for a Python after 3.14, so a later one is used only if PYTHON names it.
make_venv() {
    "$1/bin/python" -m pip --version >/dev/null 2>&1 && return
    local python
    for python in ${PYTHON:+"$PYTHON"} python3 python3.11 python3.12 python3.13 python3.14 python; do
        local fits='(3, 11) <= sys.version_info < (3, 15)'
        [ "$python" != "${PYTHON:-}" ] || fits='(3, 11) <= sys.version_info'
        if "$python" -c "import sys; sys.exit(not $fits)" 2>/dev/null; then
            "$python" -m venv --clear "$1" && return
            echo "$python cannot make a virtual environment. On Debian or Ubuntu, install python3-venv." >&2
            return 1
        fi
    done
    echo "No Python from 3.11 to 3.14 was found. Install one, or set PYTHON to its path." >&2
    return 1
}
