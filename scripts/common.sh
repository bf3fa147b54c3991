# shellcheck shell=bash disable=SC2034
# What scripts/run, scripts/test and .ci/run have in common. Nothing here writes to standard
# output, reads standard input or changes the working folder: those belong to the caller.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
venv=$build/venv

product_packages=(
  libc6-dev ninja-build pkg-config
  libhwy-dev libtbb-dev libfmt-dev libcli11-dev nlohmann-json3-dev
  ocl-icd-opencl-dev pocl-opencl-icd libclblast-dev
  libexif-dev libjpeg-dev libpng-dev libtiff-dev libwebp-dev
)
test_packages=(libgtest-dev libgmock-dev oclgrind python3-dev python3-venv
  libblas-test libopenblas0-pthread libeigen3-dev libopencv-core-dev locales)

# install_packages NAME...: those that are missing. On systems other than Debian and Ubuntu, CMake
# says what it cannot find.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local missing=() as_root=() installed name
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for name in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $name"$'\n'* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  # One unreachable source of packages need not be one that matters here.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# install_python_packages FILE: a requirements file, into build/venv, if it is new or has changed.
install_python_packages() {
  local stamp=$venv/installed-${1//\//-}
  cmp -s "$root/$1" "$stamp" && return 0
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --requirement "$root/$1"
  cp "$root/$1" "$stamp"
} >&2 </dev/null

# Makes Clang take the standard library of the GCC in use.
clang_library_option() { echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"; }

# configure [OPTION...]: a new build folder uses Ninja, and an old one keeps its generator. A compiler
# and CMake of the user's own are left alone, because the system's may be too old.
configure() {
  command -v "${CXX:-c++}" >/dev/null || install_packages g++
  command -v cmake >/dev/null || install_packages cmake
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING "$@"
} >&2 </dev/null

# compile TARGET: silent when there is nothing to do. Two scripts at once take turns.
compile() {
  flock "$build" cmake --build "$build" --parallel "$(nproc)" --target "$1" |
    sed --unbuffered '/^ninja: no work to do/d'
} >&2 </dev/null
