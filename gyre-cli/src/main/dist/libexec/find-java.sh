# shellcheck shell=bash
# Defines find_java, which sets JAVA_HOME to a Java 25 or later that has the given tool (java, javac), or exits.

is_java_25() {
  local major
  [[ -x $1/bin/$2 && -r $1/release ]] || return 1
  major=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")
  ((${major:-0} >= 25))
}

find_java() {
  local tool=$1 on_path home
  on_path=$(command -v "$tool") && on_path=$(dirname "$(dirname "$(readlink -f "$on_path")")")
  for home in "${JAVA_HOME:-}" "$on_path" /usr/lib/jvm/*25* /usr/lib/jvm/* /opt/*jdk* /opt/java/* \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if is_java_25 "$home" "$tool"; then
      export JAVA_HOME=$home
      return
    fi
  done
  echo "gyre: no JDK 25 was found. Install one (https://adoptium.net, or your system's openjdk-25-jdk package)," \
    "and set JAVA_HOME if it lies outside /usr/lib/jvm." >&2
  exit 1
}
