# shellcheck shell=bash
# Installing what is missing, for setup.sh: with apt, from conda-forge, or by saying how.

: "${prefix:?}"

# Debian and Ubuntu ship an nvcc that is too old, so that one has no apt package here.
declare -A apt_packages=(
  [g++]=g++ [g++-12]=g++-12 [cmake]=cmake [ninja]=ninja-build [addr2line]=binutils
  [fmt]=libfmt-dev [nlohmann_json]=nlohmann-json3-dev [OpenSSL]=libssl-dev
  [Catch2]=catch2 [libarchive]=libarchive-dev [libcsv]=libcsv-dev [git]=git [jq]=jq
)
# Later builds of Catch2 and fmt need a newer C++ library than g++ 12 links.
declare -A conda_packages=(
  [g++]="gxx=13" [g++-12]="gxx=13" [cmake]=cmake [ninja]=ninja [addr2line]=binutils
  [fmt]="fmt=10" [nlohmann_json]=nlohmann_json [OpenSSL]=openssl
  [Catch2]="catch2=3.5.4" [libarchive]=libarchive [git]=git [jq]=jq
  [mdbook]="mdbook=0.5" [lychee]="lychee=0.23"
  [nvcc]="cuda-nvcc cuda-cudart-dev cuda-cudart-static cuda-cccl"
)

# Sets as_root to the words that run a command as root without asking for a password.
can_use_apt() {
  [[ ${SYNCLAB_INSTALL:-auto} == @(auto|apt) ]] && has apt-get && ! has_conda_compiler || return 1
  as_root=()
  [[ $(id -u) == 0 ]] && return
  as_root=(sudo -n)
  has sudo && sudo -n true 2> /dev/null
}

install_with_apt() {
  local name packages=()
  for name; do
    if [[ -v apt_packages[$name] ]]; then packages+=("${apt_packages[$name]}"); fi
  done
  ((${#packages[@]})) && can_use_apt || return 0
  say "installing with apt: ${packages[*]}"
  # One broken source fails the update, while the packages may still be there.
  "${as_root[@]}" apt-get update -q >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${packages[@]}" >&2 || say "apt failed."
}

# conda_command PROGRAM NAME...: sets conda_words to the command that installs the names.
conda_command() {
  local name packages action=create
  [[ -d $prefix/conda-meta ]] && action=install
  conda_words=("$1" "$action" -y -p "$prefix" --override-channels -c conda-forge)
  for name in "${@:2}"; do
    read -ra packages <<< "${conda_packages[$name]}"
    [[ $name != nvcc ]] || conda_words+=("cuda-version=${SYNCLAB_CUDA_VERSION:-$(cuda_for_glibc)}")
    conda_words+=("${packages[@]}")
  done
}

install_with_conda() {
  [[ ${SYNCLAB_INSTALL:-auto} == @(auto|conda) ]] || return 0
  local program
  for program in micromamba mamba conda; do
    has "$program" || continue
    say "installing from conda-forge into $prefix: $*"
    [[ " $* " == *" nvcc "* ]] && say "CUDA takes about 1.3 GB there."
    conda_command "$program" "$@"
    "${conda_words[@]}" >&2 || say "$program failed."
    return
  done
}

explain_missing() {
  say "missing or too old: $*"
  if has apt-get && ! has_conda_compiler && [[ " $* " != *\ @(nvcc|mdbook|lychee)\ * ]]; then
    local name packages=()
    for name; do packages+=("${apt_packages[$name]}"); done
    die "run this, then try again:"$'\n'"  sudo apt-get install ${packages[*]}"
  fi
  conda_command micromamba "$@"
  if ! has micromamba && ! has mamba && ! has conda; then
    say "that comes from conda-forge, through micromamba. Its makers' installer needs no root:"
    # shellcheck disable=SC2016 # it is for the user to paste
    echo '  "${SHELL}" <(curl -L https://micro.mamba.pm/install.sh)' >&2
    [[ ${SYNCLAB_INSTALL:-auto} != @(auto|conda) ]] || die "then open a new terminal, and try again."
  fi
  die "run this, then try again:"$'\n '"$(printf ' %q' "${conda_words[@]}")"
}

# provide COMMAND...: installs whatever the command lists as missing, one name a line.
# One tool can show that another does not suit it, so a new list begins again with apt.
provide() {
  local listed before="" steps missing
  while true; do
    hash -r
    listed=$("$@") || exit
    [[ -n $listed ]] || return 0
    [[ $listed == "$before" ]] || steps=(install_with_apt install_with_conda explain_missing)
    before=$listed
    mapfile -t missing <<< "$listed"
    "${steps[0]}" "${missing[@]}"
    steps=("${steps[@]:1}")
  done
}
