# shellcheck shell=bash
# What the scripts that pack Teravox share. They source this from the checkout's top folder.

# fail MESSAGE [STATUS]
fail() {
  echo "${0##*/}: $1" >&2
  exit "${2:-1}"
}

project_version() {
  sed -n 's/^project(Teravox VERSION \([0-9.]*\) .*/\1/p' CMakeLists.txt
}

# conda_environment PREFIX PACKAGE...
# Installs packages from conda-forge in PREFIX, unless an earlier call has installed the same.
conda_environment() {
  local prefix=$1 verb=create
  shift
  [[ ! -f $prefix/wanted || $(<"$prefix/wanted") != "$*" ]] || return 0
  command -v micromamba >/dev/null || fail "micromamba must be on the PATH"
  [[ ! -d $prefix/conda-meta ]] || verb=install
  micromamba "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/wanted"
}

# write_curl_stand_ins SERVER FOLDER
# CFITSIO and libhdf5 link libcurl to open URLs, which Teravox never asks of them. That would bring
# 10 MB of libraries, so FOLDER gets stand-ins whose functions abort. Debian has two libcurls.
write_curl_stand_ins() {
  local users user curl symbols version
  mapfile -t users < <(ldd "$1" | awk '$1 ~ /^lib(cfitsio|hdf5)/ { print $3 }')
  symbols=$(nm -D --undefined-only "${users[@]}" | awk '$2 ~ /^curl_/ { print $2 }' | cut -d @ -f 1 | sort -u)
  for user in "${users[@]}"; do
    curl=$(patchelf --print-needed "$user" | grep '^libcurl') || continue
    version=$(nm -D --undefined-only "$user" | sed -n 's/.* curl_.*@//p' | sort -u)
    echo "$version { global: curl_*; };" >"$2/versions"
    awk '{ print "void " $1 "(void) { __builtin_abort(); }" }' <<<"$symbols" |
      "${CC:-cc}" -x c - -s -shared -fPIC "-Wl,-soname,$curl,--version-script=$2/versions" -o "$2/$curl"
    rm "$2/versions"
  done
}

# relocate FOLDER LIBRARIES BUILT PROGRAM...
# Copies the programs from the folder BUILT to FOLDER/bin, and their libraries to FOLDER/LIBRARIES,
# so that they run wherever FOLDER is moved. The array `copied` gets the libraries' first paths.
relocate() {
  local folder=$1 libraries=$2 built=$3 program name path needed
  shift 3
  mkdir -p "$folder/bin" "$folder/$libraries"
  for program in "$@"; do
    strip -o "$folder/bin/$program" "$built/$program"
  done
  write_curl_stand_ins "$built/teravox-server" "$folder/$libraries"

  # The C library stays the target's own, since the NVIDIA driver is loaded into the same process.
  local glibc='^(ld-linux.*|linux-vdso|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so'
  needed=$(cd "$folder/$libraries" && LD_PRELOAD=$(find . -name 'libcurl*' -printf '%p ') ldd "$folder"/bin/* |
    awk '$2 == "=>" { print $1, $3 }' | sort -u | grep -Ev "$glibc")
  copied=()
  while read -r name path; do
    strip --strip-unneeded -o "$folder/$libraries/$name" "$path"
    copied+=("$path")
  done <<<"$needed"
  # The older kind of search path also serves the libraries' own needs.
  patchelf --force-rpath --set-rpath "\$ORIGIN/../$libraries" "$folder"/bin/*
}

# needed_glibc FILE...
needed_glibc() {
  objdump -T "$@" | grep -Eo 'GLIBC_[0-9.]+' | sort -uV | tail -n 1 | cut -d _ -f 2
}
