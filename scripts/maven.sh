# shellcheck shell=bash
# Sourced by the checkout's scripts, which set $root. Finds a JDK 25 and defines maven.

# shellcheck source=gyre-cli/src/main/dist/libexec/find-java.sh
source "${root:?}/gyre-cli/src/main/dist/libexec/find-java.sh"
# shellcheck source=gyre-cli/src/main/dist/libexec/launch.sh
source "$root/gyre-cli/src/main/dist/libexec/launch.sh"
find_java javac

maven() {
  if ! command -v mvn >/dev/null; then
    echo "gyre: building needs Maven 3.8 or later. Install your system's maven package, or see https://maven.apache.org." >&2
    exit 1
  fi
  local flags=${MAVEN_OPTS:-}
  names_collector "$flags" || flags+=" -XX:+UseSerialGC"
  (cd "$root" && MAVEN_OPTS=$flags mvn --batch-mode --no-transfer-progress -Dstyle.color=never "$@" </dev/null)
}
