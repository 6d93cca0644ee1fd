# shellcheck shell=bash disable=SC2154
# For run.sh: the consumers that compile Weft. For each compiler they take turns in one project
# folder, so that the library is compiled once, without optimisation.

# The working tree as it is, committed or not.
make_repository() {
  mkdir "$1"
  cp -R "$checkout"/{CMakeLists.txt,cmake,include,src,cl_kernels,tools,tests,examples,spirv} "$1"
  git -C "$1" init --quiet
  git -C "$1" add .
  git -C "$1" -c user.name=test -c user.email=test@example.invalid commit --quiet --no-gpg-sign -m Weft
}

# check_route COMPILER LINKAGE ROUTE
check_route() {
  local project=$work/source-$1 shared=OFF program=app result=30
  if [[ $2 == shared ]]; then shared=ON; fi
  if [[ $3 == c_only ]]; then program=c_app result=20; fi
  stage "$project" "$3"
  make_project "$project" -DBUILD_SHARED_LIBS=$shared -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DWEFT_URL="file://$work/repository" -DWEFT_TAG="$(git -C repository rev-parse HEAD)" \
    -DWEFT_SOURCE="$project/build/_deps/weft-src"
  is_linked "$2" "$project/build/$program"
  caches $result "$project/build/$program"

  local commands=$project/build/compile_commands.json
  if grep -E '"command".*/main\.c(pp)?\b' "$commands" | grep -v tools/worker/ |
    grep -E -e ' -(DWEFT|DCL_TARGET|[WwfO])'; then
    fail "Weft's flags reached the application"
  elif grep -E '"command".*weft_objects' "$commands" | grep -e -DCL_HPP; then
    fail "the application's CLHPP settings reached Weft"
  fi
  if [[ $2 == shared ]]; then
    quietly "$checkout/tools/exports.sh" "$project/build/_deps/weft-build/libweft.so"
  fi
  passed "$3: $1, $2"
}

# The tool links against the exported symbols alone here, and must find the library once moved.
check_shared_build() {
  quietly cmake -S repository -B shared-build -DBUILD_SHARED_LIBS=ON -DWEFT_BUILD_TESTS=OFF \
    -DCMAKE_BUILD_TYPE=None
  quietly cmake --build shared-build --parallel "$(nproc)"
  prefix=$work/shared-prefix
  install_and_move "$work/shared-build" "$prefix"
  rm -r shared-build
  check_find_package "$1-shared" shared
}

check_source() {
  make_repository repository
  local compiler linkage route
  for compiler in clang ${long:+gcc}; do
    use_compiler "$compiler"
    stage "$work/source-$compiler" app
    check_route "$compiler" shared fetched
    check_route "$compiler" static subdirectory
    check_route "$compiler" static c_only
    [[ $long ]] || continue
    for route in "static fetched" "shared subdirectory" "shared c_only"; do
      read -r linkage route <<<"$route"
      check_route "$compiler" "$linkage" "$route"
    done
  done
  if [[ $long ]]; then check_shared_build "$compiler"; fi
}
