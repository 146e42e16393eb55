# shellcheck shell=bash
# Defines what `gyre query --spark` needs of the launchers. Source launch.sh first.

# Succeeds if the arguments are those of a query on Spark, and then sets spark_master.
wants_spark() {
  local previous='' word
  [[ ${1:-} == query ]] || return 1
  for word; do
    if [[ $previous == --spark || $word == --spark=* ]]; then
      spark_master=${word#--spark=}
      return
    fi
    previous=$word
  done
  return 1
}

# launch_with_spark CLASS_PATH SUBMIT_JAR ARGUMENT... is launch, with the Spark in SPARK_HOME. Without one, the command
# says what is missing.
launch_with_spark() {
  local class_path=$1 jar=$2 libexec
  shift 2
  if compgen -G "${SPARK_HOME:-/nowhere}/jars/spark-core_2.13-4.*.jar" >/dev/null; then
    libexec=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
    class_path+=":$jar:$SPARK_HOME/jars/*${HADOOP_CONF_DIR:+:$HADOOP_CONF_DIR}"
    # shellcheck disable=SC2034 # launch reads it.
    launch_options=("@$libexec/spark.options" "-Dlog4j2.configurationFile=$libexec/spark-log.properties")
    export SPARK_SCALA_VERSION=2.13
    # Or else Spark looks for an outside address, and asks the network for its name.
    if [[ $spark_master == local* ]]; then export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost; fi
  fi
  launch "$class_path" "$@"
}
