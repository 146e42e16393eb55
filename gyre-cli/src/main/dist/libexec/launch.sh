# shellcheck shell=bash
# Defines launch CLASS_PATH ARGUMENT..., which replaces the shell with the command, on the Java in JAVA_HOME.
# The array launch_options may hold more flags for the JVM.

# Succeeds if the command runs or lists the suites of gyre-bench, whose jars are otherwise left out.
wants_benchmarks() {
  [[ ${1:-} == bench || ${1:-} == completion || "${1:-} ${2:-}" == "help bench" ]]
}

# Succeeds if these JVM flags, those that every JVM takes from the environment, or a file of flags that one of them
# names, choose a garbage collector. A JVM that is given two does not start.
names_collector() {
  local word words all=''
  read -rd '' -a words <<<"$* ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}" || true
  for word in ${words[@]+"${words[@]}"}; do
    word=${word//[\"\']/}
    case $word in
      @*) word=$(grep -sv '^ *#' -- "${word#@}") || true ;;
      -XX:VMOptionsFile=* | -XX:Flags=*) word=$(grep -sv '^ *#' -- "${word#*=}") || true ;;
    esac
    all+=" $word"
  done
  [[ $all =~ \+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC ]]
}

launch() {
  local class_path=$1 size options=(${launch_options[@]+"${launch_options[@]}"})
  shift

  # Java decodes its arguments by the locale, and garbles all but ASCII when there is none.
  if [[ $(locale charmap 2>/dev/null) != UTF-8 ]]; then
    if [[ $OSTYPE == darwin* ]]; then export LC_ALL=en_US.UTF-8; else export LC_ALL=C.UTF-8; fi
  fi
  if [[ -t 2 ]]; then
    size=$(stty size <&2 2>/dev/null) || size=
    size=${size#* }
    options+=("-Dgyre.terminal.columns=$((${size:-0} > 0 ? size : 80))")
  fi
  # shellcheck disable=SC2206 # The variable holds several words.
  options+=(${GYRE_JAVA_OPTS:-})
  # MaxNewSize and HeapWatch keep garbage from growing the process with the number of rows.
  names_collector "${GYRE_JAVA_OPTS:-}" ||
    options=(-XX:+UseParallelGC -XX:MaxNewSize=96m -Dgyre.heap.watch=true ${options[@]+"${options[@]}"})

  # No flag silences the JVM's line about the incubator module. So the JVM starts with its standard error behind a
  # filter and the real one on descriptor 9, which Launcher puts back before anything else runs.
  # The Tier0 option keeps loops that get hot while the vector kernels compile from skipping C1, and then waiting for
  # C2 in the interpreter.
  exec "$JAVA_HOME/bin/java" --add-modules jdk.incubator.vector --enable-native-access=ALL-UNNAMED \
    -XX:MaxRAMPercentage=60 -XX:-UsePerfData \
    -XX:Tier0ProfilingStartPercentage=50000 -Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr \
    -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8 \
    ${options[@]+"${options[@]}"} -cp "$class_path" dev.gyre.cli.Launcher "$@" \
    9>&2 2> >(grep --line-buffered -v '^WARNING: Using incubator modules' >&2)
}
