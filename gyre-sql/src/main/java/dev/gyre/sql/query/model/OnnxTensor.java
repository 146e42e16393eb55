package dev.gyre.sql.query.model;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A constant that an operator reads. The bare numbers are those of the fields of {@code TensorProto}. */
record OnnxTensor(ProtoMessage message, OnnxNode reader) {
    // Element types.
    static final int FLOAT = 1, INT32 = 6, INT64 = 7, STRING = 8, BOOL = 9, DOUBLE = 11;

    /** The length of its last axis. */
    long columns() throws IOException {
        return ProtoMessage.last(message.integers(1), 1L);
    }

    /** Its values, row by row, all finite. */
    List<Double> reals() throws IOException {
        List<? extends Number> stored = switch ((int) message.integer(2)) {
            case FLOAT -> withRaw(message.floats(4), Float.BYTES, ByteBuffer::getFloat);
            case DOUBLE -> withRaw(message.doubles(10), Double.BYTES, ByteBuffer::getDouble);
            default -> throw unusual();
        };
        List<Double> values = stored.stream().map(Number::doubleValue).toList();
        Unusable.require(values.stream().allMatch(Double::isFinite), "a constant has a value that is not finite");
        return values;
    }

    /** A value for each column, or one for all. */
    List<Double> row() throws IOException {
        List<Double> values = reals();
        if (columns() != values.size()) {
            throw reader.unsupported(" across rows");
        }
        return values;
    }

    List<Long> integers() throws IOException {
        return switch ((int) message.integer(2)) {
            case INT32 -> withRaw(message.integers(5), Integer.BYTES, raw -> (long) raw.getInt());
            case INT64 -> withRaw(message.integers(7), Long.BYTES, ByteBuffer::getLong);
            default -> throw unusual();
        };
    }

    List<?> labels() throws IOException {
        return message.integer(2) == STRING
                ? message.strings(6)
                : integers().stream().map(BigInteger::valueOf).toList();
    }

    /** Values are stored either in the field of their type, or as bytes. */
    private <T> List<T> withRaw(List<T> listed, int size, Function<ByteBuffer, T> next) throws IOException {
        byte[] bytes = ProtoMessage.last(message.blobs(9), new byte[0]);
        Unusable.limit("values in a list", bytes.length / size, ProtoMessage.MAX_VALUES);
        List<T> values = new ArrayList<>(listed);
        for (ByteBuffer raw = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN); raw.remaining() >= size; ) {
            values.add(next.apply(raw));
        }
        return values;
    }

    private Unusable unusual() {
        return reader.unsupported(" with a constant of an unusual type");
    }
}
