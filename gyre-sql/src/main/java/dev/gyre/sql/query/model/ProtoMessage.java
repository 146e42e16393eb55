package dev.gyre.sql.query.model;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.gyre.container.IoFunction;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A protobuf message, whose fields are read by their numbers. Bytes that are no such message throw {@link IOException}. */
final class ProtoMessage {
    /** The most values of one field. */
    static final int MAX_VALUES = 1 << 20;

    private final byte[] bytes;

    ProtoMessage(byte[] bytes) {
        this.bytes = bytes;
    }

    List<ProtoMessage> messages(int field) throws IOException {
        return blobs(field).stream().map(ProtoMessage::new).toList();
    }

    List<String> strings(int field) throws IOException {
        return blobs(field).stream()
                .map(text -> new String(text, StandardCharsets.UTF_8))
                .toList();
    }

    List<byte[]> blobs(int field) throws IOException {
        return values(field, WireFormat.WIRETYPE_LENGTH_DELIMITED, CodedInputStream::readByteArray);
    }

    List<Long> integers(int field) throws IOException {
        return values(field, WireFormat.WIRETYPE_VARINT, CodedInputStream::readInt64);
    }

    List<Float> floats(int field) throws IOException {
        return values(field, WireFormat.WIRETYPE_FIXED32, CodedInputStream::readFloat);
    }

    List<Double> doubles(int field) throws IOException {
        return values(field, WireFormat.WIRETYPE_FIXED64, CodedInputStream::readDouble);
    }

    /** A field that has one value. One that is left out is empty, as it is in the next two. */
    ProtoMessage message(int field) throws IOException {
        return last(messages(field), new ProtoMessage(new byte[0]));
    }

    String string(int field) throws IOException {
        return last(strings(field), "");
    }

    long integer(int field) throws IOException {
        return last(integers(field), 0L);
    }

    static <T> T last(List<T> values, T otherwise) {
        return values.isEmpty() ? otherwise : values.getLast();
    }

    private <T> List<T> values(int field, int wireType, IoFunction<CodedInputStream, T> value) throws IOException {
        List<T> values = new ArrayList<>();
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (WireFormat.getTagFieldNumber(tag) != field) {
                in.skipField(tag);
            } else if (WireFormat.getTagWireType(tag) == wireType) {
                values.add(value.apply(in));
            } else if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                CodedInputStream packed = CodedInputStream.newInstance(in.readByteArray());
                while (!packed.isAtEnd() && values.size() <= MAX_VALUES) {
                    values.add(value.apply(packed));
                }
            } else {
                throw new IOException("field " + field + " has the wrong type");
            }
            Unusable.limit("values in a list", values.size(), MAX_VALUES);
        }
        return values;
    }
}
