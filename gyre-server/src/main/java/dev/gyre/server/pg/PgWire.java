package dev.gyre.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.container.IoConsumer;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The framing of messages: a type, a length, and fields. Output is buffered until {@link #flush}. */
final class PgWire {
    /** A message from the client. Reading past its end is a {@link BufferUnderflowException}. */
    record Message(char type, ByteBuffer body) {
        /** Text that ends with a zero byte. */
        String string() {
            int start = body.position();
            int length = 0;
            while (body.get() != 0) {
                length++;
            }
            return utf8(body.slice(start, length));
        }

        int count() {
            return Short.toUnsignedInt(body.getShort());
        }

        /** Bytes after their length, which is -1 for NULL. */
        @Nullable
        ByteBuffer value() {
            int length = body.getInt();
            if (length == -1) {
                return null;
            } else if (length < 0 || length > body.remaining()) {
                throw new BufferUnderflowException();
            }
            body.position(body.position() + length);
            return body.slice(body.position() - length, length);
        }
    }

    /** The fields of a message to the client. */
    static final class Body extends DataOutputStream {
        Body(OutputStream out) {
            super(out);
        }

        void string(String text) throws IOException {
            write(text.replace('\0', '\uFFFD').getBytes(UTF_8));
            write(0);
        }
    }

    private final DataInputStream in;
    private final DataOutputStream out;

    PgWire(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 1 << 15));
    }

    static String utf8(ByteBuffer bytes) {
        try {
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException _) {
            throw new PgError("22021", "the client sent text that is not UTF-8; set its client_encoding to UTF8");
        }
    }

    Message read(int limit) throws IOException {
        return read((char) in.readUnsignedByte(), limit);
    }

    /** The rest of a message of this type. A connection's first has none. */
    Message read(char type, int limit) throws IOException {
        int length = in.readInt();
        if (length < Integer.BYTES || length > limit) {
            throw PgError.protocol("a message has " + length + " bytes, and the limit is " + limit);
        }
        byte[] body = new byte[length - Integer.BYTES];
        in.readFully(body);
        return new Message(type, ByteBuffer.wrap(body));
    }

    void send(char type) throws IOException {
        send(type, _ -> {});
    }

    /** Nothing is sent if the fields throw. */
    void send(char type, IoConsumer<Body> fields) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        fields.accept(new Body(body));
        out.write(type);
        out.writeInt(body.size() + Integer.BYTES);
        body.writeTo(out);
    }

    void send(String severity, PgError error) throws IOException {
        send(severity.equals("NOTICE") ? 'N' : 'E', body -> {
            for (String field : List.of("S" + severity, "V" + severity, "C" + error.state, "M" + error.getMessage())) {
                body.string(field);
            }
            if (error.position > 0) {
                body.string("P" + error.position);
            }
            body.write(0);
        });
    }

    /** The answer to a request for TLS or GSSAPI: on one machine there is nothing to encrypt against. */
    void declineEncryption() throws IOException {
        out.write('N');
        flush();
    }

    void flush() throws IOException {
        out.flush();
    }
}
