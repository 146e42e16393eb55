package dev.gyre.server.pg;

import dev.gyre.server.pg.PgAnswer.Field;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An answer on its way to the client.
 *
 * @param fields as the client was told them, which may have been before the parameters had values
 * @param formats 0 for text and 1 for binary: none for all text, one for all columns, or one for each
 */
record PgPortal(PgStatement statement, PgAnswer answer, List<Field> fields, List<Integer> formats) {
    PgPortal {
        requireFormats(formats, fields.size());
    }

    static void requireFormats(List<Integer> formats, int values) {
        if ((formats.size() > 1 && formats.size() != values) || formats.stream().anyMatch(format -> format > 1)) {
            throw PgError.protocol("a list of formats does not fit its " + values + " values");
        }
    }

    static boolean isBinary(List<Integer> formats, int index) {
        return !formats.isEmpty() && formats.get(formats.size() == 1 ? 0 : index) == 1;
    }

    static void describe(PgWire wire, List<Field> fields, List<Integer> formats) throws IOException {
        if (fields.isEmpty()) {
            wire.send('n');
            return;
        }
        wire.send('T', body -> {
            body.writeShort(fields.size());
            for (int i = 0; i < fields.size(); i++) {
                body.string(fields.get(i).name());
                body.write(new byte[Integer.BYTES + Short.BYTES]); // It is no column of a table.
                body.writeInt(fields.get(i).type().oid);
                body.writeShort(fields.get(i).type().length);
                body.writeInt(-1);
                body.writeShort(isBinary(formats, i) ? 1 : 0);
            }
        });
    }

    /** Sends rows, all of them if the limit is 0, and then says whether more may follow. */
    void sendRows(PgWire wire, int limit, Runnable checkCancelled) throws IOException {
        if (statement.tokens().isEmpty()) {
            wire.send('I');
            return;
        }
        for (long sent = 0; limit <= 0 || sent < limit; sent++) {
            checkCancelled.run();
            List<@Nullable Object> row = answer.next();
            if (row == null) {
                String tag = answer.complete(sent);
                wire.send('C', body -> body.string(tag));
                return;
            }
            wire.send('D', body -> {
                body.writeShort(fields.size());
                for (int i = 0; i < fields.size(); i++) {
                    Object value = row.get(i);
                    byte[] bytes = value == null
                            ? new byte[0]
                            : PgCodec.encode(value, fields.get(i).type(), isBinary(formats, i));
                    body.writeInt(value == null ? -1 : bytes.length);
                    body.write(bytes);
                }
            });
        }
        wire.send('s');
    }
}
