package dev.gyre.spark.internal;

import dev.gyre.ServerKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.UUID;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Broadcasts a key when it is first needed, as the bytes of its file, which any of Spark's serializers can carry. */
public final class BroadcastKey implements SharedKey.Source, AutoCloseable {
    private final SparkSession spark;
    private final ServerKey key;
    private @Nullable Sent sent;
    private boolean closed;

    public BroadcastKey(SparkSession spark, ServerKey key) {
        this.spark = spark;
        this.key = key;
    }

    @Override
    public synchronized SharedKey share() throws IOException {
        if (closed) {
            throw new IllegalStateException("the SparkEngine is closed");
        }
        if (sent == null) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            key.save(bytes);
            JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
            sent = new Sent(UUID.randomUUID(), context.broadcast(bytes.toByteArray()));
        }
        return sent;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (sent != null) {
            // Under a local master, the executor's engines are in this JVM.
            ExecutorEngines.release(sent);
            if (!spark.sparkContext().isStopped()) {
                sent.bytes().destroy();
            }
            sent = null;
        }
    }

    /** Each task has its own copy of the broadcast's handle, so the id says which are equal. */
    private record Sent(UUID id, Broadcast<byte[]> bytes) implements SharedKey {
        @Override
        public ServerKey load() throws IOException {
            return ServerKey.load(new ByteArrayInputStream(bytes.value()));
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Sent that && id.equals(that.id);
        }

        @Override
        public int hashCode() {
            return id.hashCode();
        }
    }
}
