#!/bin/sh
# Installs what the action needs into a virtual environment, at the pinned versions.
set -eu

target=${1:?usage: deploy/action/install.sh FOLDER}
here=$(cd "$(dirname "$0")" && pwd)
cd "$here" # not the repository, whose files `python -m` would import
export PYTHON="${PYTHON:-python3}"

[ -x "$target/bin/python" ] || "$PYTHON" -m venv "$target"
set -- --requirement "$here/requirements.txt"
if [ "${FIXTRAIL_MODEL:-none}" != none ]; then
  "$here/../install.sh" "$target" --torch-only
  set -- "$@" sentence-transformers faiss-cpu
fi
"$target/bin/python" -I -m pip install --quiet --disable-pip-version-check --only-binary :all: \
  --constraint "$here/../../constraints.txt" "$@"
