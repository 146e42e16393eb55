package dev.gyre.sql.query.result;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.spi.Keys;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.table.SealingKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The key holder's half of a prepared query, with its constants and headings, under AES-256-GCM and a key derived from
 * the client's. The server copies it into the result. Two are equal only if they are of one request.
 *
 * <p>Stored: a random 12-byte nonce, the sealed bytes and the tag. Inside are a length, a container with the plan and
 * the most rows, and then zeros, up to 32 KiB times a power of four.
 */
public final class SealedPlan {
    private static final int LEAST_BYTES = 1 << 15, MOST_BYTES = 1 << 25;
    private static final String LABEL = "prepared query";

    /** @param maxRows the most rows that a part may give, or 0 for any number */
    record Opened(ClientPlan plan, int maxRows) {}

    private final byte[] sealed;

    private SealedPlan(byte[] sealed) {
        this.sealed = sealed;
    }

    public static SealedPlan seal(ClientPlan plan, int maxRows, ClientKey key) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ContainerWriter.write(bytes, FileKind.PLAN, Keys.id(key), out -> {
            ClientPlanCodec.write(plan, out);
            out.writeInt(maxRows);
        });
        int room = LEAST_BYTES;
        while (room < Integer.BYTES + bytes.size() && room <= MOST_BYTES) {
            room *= 4;
        }
        if (room > MOST_BYTES) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED, "the key holder's half of this query takes more than 32 MiB, the limit");
        }
        byte[] plain = ByteBuffer.allocate(room)
                .putInt(bytes.size())
                .put(bytes.toByteArray())
                .array();
        return new SealedPlan(new SealingKey(key, LABEL).seal(plain, new byte[0]));
    }

    Opened open(ClientKey key, String name) throws IOException {
        byte[] plain = new SealingKey(key, LABEL)
                .open(sealed, new byte[0])
                .orElseThrow(() -> new GyreException(
                        ErrorCode.DAMAGED_FILE, name + " was altered: its sealed plan does not open"));
        InputStream in = new ByteArrayInputStream(
                plain, Integer.BYTES, ByteBuffer.wrap(plain).getInt());
        return ContainerReader.of(name, in, FileKind.PLAN)
                .readWhole(section -> new Opened(
                        ClientPlanCodec.read(section), section.readInt("the most rows", 0, Integer.MAX_VALUE)));
    }

    /** Its padded length. */
    public int bytes() {
        return sealed.length - SealingKey.OVERHEAD;
    }

    public void write(SectionWriter out) throws IOException {
        out.writeBytes(sealed);
    }

    public static SealedPlan read(SectionReader in) throws IOException {
        byte[] sealed = in.readBytes("the sealed plan", MOST_BYTES + SealingKey.OVERHEAD);
        if (sealed.length < LEAST_BYTES + SealingKey.OVERHEAD) {
            throw in.damaged("the sealed plan is cut short");
        }
        return new SealedPlan(sealed);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof SealedPlan that && Arrays.equals(sealed, that.sealed);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(sealed);
    }
}
