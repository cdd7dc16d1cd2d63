# Sourced by .ci/run. Installs whatever outside programs are missing, and puts them on PATH.
# Expects Go, g++, Node.js, Python 3, micromamba and apt.

tools=${PTX_TOOLS:-$HOME/.cache}

# from_conda FOLDER PROOF PACKAGE... installs the packages unless FOLDER/PROOF exists.
from_conda() {
  local prefix=$tools/$1 proof=$2 verb=create
  shift 2
  [[ -e $prefix/$proof ]] && return
  [[ -d $prefix/conda-meta ]] && verb=install
  micromamba "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

from_conda nvcc bin/nvcc cuda-nvcc-impl=13.2.51 cuda-cudart-dev cuda-cccl cuda-version=13.2
from_conda nvcc bin/nvdisasm cuda-nvdisasm cuda-version=13.2
from_conda cmake bin/cmake cmake make
from_conda nvim bin/nvim nvim=0.12.2
from_conda code-server bin/code-server code-server=4.114.0
from_conda golangci-lint bin/golangci-lint golangci-lint=2.12.2
from_conda ruff bin/ruff ruff=0.16.9
from_conda script-linters bin/stylua shellcheck stylua

if ! dpkg -s chromium elpa-eglot >/dev/null 2>&1; then
  apt-get update -qq
  apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core emacs-nox elpa-eglot
fi

# Only the pinned nvcc and ptxas go first: the other folders also hold their own node and libraries' tools.
PATH=$tools/nvcc/bin:$PATH:$tools/cmake/bin:$tools/nvim/bin:$tools/code-server/bin:$tools/golangci-lint/bin:$tools/ruff/bin:$tools/script-linters/bin
PTX_CCCL=$tools/nvcc/targets/x86_64-linux/include/cccl
export PATH PTX_CCCL
