# The half of dist/tabspec.js that sh runs. `exec` leaves no process between the caller and Deno, so every signal
# arrives and no time goes to starting Node. The build puts this text in a JavaScript comment.
self=$0
case $self in /*) ;; *) self=$PWD/$self ;; esac
while [ -L "$self" ]; do
  link=$(readlink "$self")
  case $link in /*) self=$link ;; *) self=${self%/*}/$link ;; esac
done
dist=$(cd -P "${self%/*}" && pwd)

folder=$dist
while [ -n "$folder" ] && [ ! -d "$folder/node_modules/deno" ]; do folder=${folder%/*}; done
package=$folder/node_modules/deno

# The package's install script links the binary here. Without that script it is only in the platform's package.
deno=$package/deno
if [ ! -x "$deno" ]; then
  case $(uname -sm) in
    "Darwin arm64") platforms="darwin-arm64 darwin-x64" ;;
    Darwin*) platforms="darwin-x64 darwin-arm64" ;;
    *aarch64 | *arm64) platforms=linux-arm64-glibc ;;
    *) platforms=linux-x64-glibc ;;
  esac
  for platform in $platforms; do
    [ -x "$deno" ] || deno=$package/node_modules/@deno/$platform/deno
    [ -x "$deno" ] || deno=$package/../@deno/$platform/deno
  done
fi
if [ ! -x "$deno" ] && ! deno=$(command -v deno); then
  printf '%s\n' "$NO_DENO" >&2
  exit 3
fi

unset TABSPEC_LAUNCHER_PID
export DENO_NO_UPDATE_CHECK=1
case $1 in exec | tabs) entry=warm_call.js ;; *) entry=cli.js ;; esac
exec "$deno" $DENO_FLAGS "$dist/$entry" "$@"
