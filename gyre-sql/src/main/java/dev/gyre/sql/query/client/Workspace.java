package dev.gyre.sql.query.client;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.IoConsumer;
import dev.gyre.container.IoFunction;
import dev.gyre.sql.query.expr.Distribution;
import dev.gyre.sql.query.expr.Fraction;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.CipherOutputStream;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one plan's operators share, and the temporary files that take what does not fit. Each file is
 * encrypted under a key of its own that is never stored, so no clear value reaches a disk.
 */
public final class Workspace implements Closeable {
    /** However full the memory is, an operator may hold this share of the limit, so that it gets on. */
    private static final int LEAST_SHARE = 64;

    private final long limit;
    private final IoFunction<IoConsumer<OutputStream>, SeekableByteChannel> temporary;
    private final List<Closeable> files = new ArrayList<>();
    private final List<Lease> leases = new ArrayList<>();
    private long used;

    /**
     * @param limit in bytes of heap
     * @param temporary makes a file with some content, which goes when it is closed
     */
    public Workspace(long limit, IoFunction<IoConsumer<OutputStream>, SeekableByteChannel> temporary) {
        this.limit = limit;
        this.temporary = temporary;
    }

    /** What one operator holds. */
    final class Lease {
        private long bytes;

        /** Counts a row that is now held, and says whether there is room for more. */
        boolean add(List<@Nullable Object> row) {
            long size = 96;
            for (Object value : row) {
                size += value instanceof String text
                        ? 48 + 2L * text.length()
                        : value instanceof Distribution all
                                ? 112L * all.counts().size()
                                : 72;
            }
            return add(size);
        }

        boolean add(long size) {
            bytes += size;
            used += size;
            return used <= limit || bytes <= limit / LEAST_SHARE;
        }

        /** Counts what cannot go to a file, and says whether this lease alone keeps within the limit. Others spill to make room. */
        boolean addAlone(long size) {
            return add(size) || bytes <= limit;
        }

        void release() {
            used -= bytes;
            bytes = 0;
        }
    }

    /** Memory until it is released, or the work that is done {@link #briefly} ends. */
    Lease lease() {
        leases.add(new Lease());
        return leases.getLast();
    }

    /** Memory that outlasts one run of a subquery. */
    Lease lastingLease() {
        return new Lease();
    }

    /** Does work that may leave rows unread, and takes back its memory and its files. */
    @Nullable
    Object briefly(Supplier<@Nullable Object> work) {
        int firstLease = leases.size(), firstFile = files.size();
        Object result = work.get();
        while (leases.size() > firstLease) {
            leases.removeLast().release();
        }
        try {
            while (files.size() > firstFile) {
                files.removeLast().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return result;
    }

    boolean isMostlyFree() {
        return used < limit / 4;
    }

    /** The refusal of rows that must be in memory together. */
    GyreException full(String what) {
        return new GyreException(
                ErrorCode.LIMIT_EXCEEDED,
                what + " must be in memory at once, and the limit is " + (limit >> 20)
                        + " MiB, a third of Java's heap; filter the rows first, or give Java a larger heap");
    }

    /** Writes rows to a file. They can then be read any number of times, one reading after another. */
    Supplier<RowStream> spill(RowStream rows) {
        try {
            SecretKey key = KeyGenerator.getInstance("AES").generateKey();
            Cipher cipher = cipher(key);
            SeekableByteChannel file = temporary.apply(raw -> {
                DataOutputStream out =
                        new DataOutputStream(new BufferedOutputStream(new CipherOutputStream(raw, cipher)));
                for (List<@Nullable Object> row = rows.next(); row != null; row = rows.next()) {
                    out.writeInt(row.size());
                    for (Object value : row) {
                        write(value, out);
                    }
                }
                out.flush();
            });
            files.add(file);
            return () -> read(file, key);
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has AES", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Counter mode encrypts and decrypts alike. A key serves one file, so the counter may start at zero. */
    private static Cipher cipher(SecretKey key) {
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(new byte[16]));
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has AES", e);
        }
    }

    private static RowStream read(SeekableByteChannel file, SecretKey key) {
        try {
            DataInputStream in = new DataInputStream(new BufferedInputStream(new CipherInputStream(
                    new BufferedInputStream(Channels.newInputStream(file.position(0))), cipher(key))));
            return () -> readRow(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable List<@Nullable Object> readRow(DataInputStream in) {
        try {
            byte[] width = in.readNBytes(Integer.BYTES);
            if (width.length == 0) {
                return null;
            }
            List<@Nullable Object> row = new ArrayList<>();
            for (int left = new BigInteger(width).intValue(); left > 0; left--) {
                row.add(readValue(in));
            }
            return row;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Object readValue(DataInputStream in) throws IOException {
        return switch (in.readByte()) {
            case 'T' -> new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
            case 'I' -> number(in);
            case 'F' -> new Fraction(number(in), number(in));
            case 'D' -> {
                Object all = null;
                for (int left = in.readInt(); left > 0; left--) {
                    all = Reducer.COLLECT.combine(
                            all,
                            Distribution.of(Objects.requireNonNull(readValue(in)), BigInteger.valueOf(in.readLong())));
                }
                yield all;
            }
            default -> null;
        };
    }

    private static BigInteger number(DataInputStream in) throws IOException {
        return new BigInteger(in.readNBytes(in.readInt()));
    }

    private static void write(@Nullable Object value, DataOutputStream out) throws IOException {
        switch (value) {
            case null -> writeForm('N', out);
            case String text -> writeForm('T', out, text.getBytes(StandardCharsets.UTF_8));
            case Fraction(BigInteger above, BigInteger below) ->
                writeForm('F', out, above.toByteArray(), below.toByteArray());
            case Distribution all -> {
                writeForm('D', out);
                out.writeInt(all.counts().size());
                for (Map.Entry<Object, Long> each : all.counts().entrySet()) {
                    write(each.getKey(), out);
                    out.writeLong(each.getValue());
                }
            }
            default -> writeForm('I', out, Values.number(value).toByteArray());
        }
    }

    private static void writeForm(char form, DataOutputStream out, byte[]... parts) throws IOException {
        out.writeByte(form);
        for (byte[] part : parts) {
            out.writeInt(part.length);
            out.write(part);
        }
    }

    @Override
    public void close() throws IOException {
        for (Closeable file : files) {
            file.close();
        }
    }
}
