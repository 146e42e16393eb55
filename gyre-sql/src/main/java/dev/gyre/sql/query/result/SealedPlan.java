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
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.SealingKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The key holder's half of a prepared query, with its constants and headings, under AES-256-GCM and a key derived from
 * the client's. The server copies it into the result. Two are equal only if they are of one request.
 *
 * <p>Stored: a random 12-byte nonce, the sealed bytes and the tag. Inside is a container with the plan and the most
 * rows, compressed by zlib, and then zeros, up to a length that the tables' schemas alone set.
 */
public final class SealedPlan {
    private static final int LEAST_BYTES = 1 << 15, MOST_BYTES = 1 << 25, COLUMN_BYTES = 64;
    private static final String LABEL = "prepared query";

    /** @param maxRows the most rows that a part may give, or 0 for any number */
    record Opened(ClientPlan plan, int maxRows) {}

    private final byte[] sealed;

    private SealedPlan(byte[] sealed) {
        this.sealed = sealed;
    }

    /** Seals a plan that reads tables of these schemas. It has more room for each column, and for its name and type. */
    public static SealedPlan seal(ClientPlan plan, int maxRows, List<Schema> schemas, ClientKey key)
            throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream deflating = new DeflaterOutputStream(bytes)) {
            ContainerWriter.write(deflating, FileKind.PLAN, Keys.id(key), out -> {
                ClientPlanCodec.write(plan, out);
                out.writeInt(maxRows);
            });
        }
        int room = (int) Math.min(
                MOST_BYTES,
                LEAST_BYTES
                        + schemas.stream()
                                .flatMap(schema -> schema.columns().stream())
                                .mapToLong(column -> COLUMN_BYTES
                                        + (column.name() + column.declaration())
                                                .getBytes(StandardCharsets.UTF_8)
                                                .length)
                                .sum());
        if (bytes.size() > room) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the key holder's half of this query takes " + bytes.size()
                            + " bytes when compressed, and the limit for its tables is " + room
                            + "; use fewer or shorter constants");
        }
        byte[] plain = Arrays.copyOf(bytes.toByteArray(), room);
        return new SealedPlan(new SealingKey(key, LABEL).seal(plain, new byte[0]));
    }

    Opened open(ClientKey key, String name) throws IOException {
        byte[] plain = new SealingKey(key, LABEL)
                .open(sealed, new byte[0])
                .orElseThrow(() -> new GyreException(
                        ErrorCode.DAMAGED_FILE, name + " was altered: its sealed plan does not open"));
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(plain))) {
            return ContainerReader.of(name, in, FileKind.PLAN)
                    .readWhole(section -> new Opened(
                            ClientPlanCodec.read(section), section.readInt("the most rows", 0, Integer.MAX_VALUE)));
        }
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
