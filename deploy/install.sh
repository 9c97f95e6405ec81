#!/bin/sh
# Installs this checkout into a virtual environment, at the pinned versions and with the CPU build of torch.
#
#   TORCH_INDEX_URL=... deploy/install.sh /opt/fixtrail
#
# With --torch-only it needs nothing of the checkout but constraints.txt, so that an image can cache that layer.
set -eu

target=${1:?usage: deploy/install.sh FOLDER [--torch-only]}
checkout=$(cd "$(dirname "$0")/.." && pwd)
constraints=$checkout/constraints.txt

install() {
  "$target/bin/python" -m pip install --no-cache-dir --disable-pip-version-check "$@"
}

[ -x "$target/bin/python" ] || "${PYTHON:-python3.11}" -m venv "$target"

# Only a CPU build has "+cpu" in its version, so an index without one fails here and nothing of CUDA is fetched.
torch=$(grep '^torch==' "$constraints")+cpu
if ! install --no-deps ${TORCH_INDEX_URL:+--index-url "$TORCH_INDEX_URL"} "$torch"; then
  echo "Cannot install $torch. Set TORCH_INDEX_URL to PyTorch's index of CPU wheels: see docs/deploying.md." >&2
  exit 1
fi

[ "${2:-}" = --torch-only ] || install --constraint "$constraints" "$torch" "${checkout}[app]"
