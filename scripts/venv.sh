# Sourced by setup.sh and test.sh.

# make_venv FOLDER: create a virtual environment with Python 3.11 or newer, unless a working one is there.
make_venv() {
    "$1/bin/python" -m pip --version >/dev/null 2>&1 && return
    local python
    for python in ${PYTHON:+"$PYTHON"} python3 python3.11 python3.12 python3.13 python3.14 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -m venv --clear "$1" && return
            echo "$python cannot make a virtual environment. On Debian or Ubuntu, install python3-venv." >&2
            return 1
        fi
    done
    echo "Python 3.11 or newer was not found. Install it, or set PYTHON to its path." >&2
    return 1
}
