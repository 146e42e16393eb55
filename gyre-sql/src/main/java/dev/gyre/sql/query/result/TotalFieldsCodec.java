package dev.gyre.sql.query.result;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of {@link TotalFields}: the parts of it and of its {@link FieldMap} in order, each list behind its
 * length. What is read names no field outside the totals, and no more fields than they have bits, or one for each row.
 */
final class TotalFieldsCodec {
    private static final int EVERY = 0;
    private static final int OF_GROUP = 1;
    private static final int STORED = 2;

    private static final int MAX_AXES = 256;

    private final SectionReader in;
    private final int bits;

    private TotalFieldsCodec(SectionReader in, int totals) {
        this.in = in;
        this.bits = Math.clamp((long) totals * N, 1, Integer.MAX_VALUE);
    }

    static void write(TotalFields column, SectionWriter out) throws IOException {
        FieldMap map = column.map();
        out.writeInt(map.parts());
        write(column.places(), out);
        out.writeBoolean(map.signed());
        out.writeByte(ColumnRole.of(map.reducer()).ordinal());
        ClientPlanCodec.writeValue(map.otherwise(), out);
        out.writeInt(map.texts().size());
        for (FieldMap.TextAxis axis : map.texts()) {
            out.writeInt(axis.column());
            write(axis.classes(), out);
            for (String literal : axis.literals()) {
                out.writeString(literal);
            }
            switch (axis.codes()) {
                case FieldMap.Every(int size) -> {
                    out.writeInt(EVERY);
                    out.writeInt(size);
                }
                case FieldMap.OfGroup(List<Integer> codes) -> {
                    out.writeInt(OF_GROUP);
                    write(codes, out);
                }
                case FieldMap.Stored(int step, int width) -> {
                    out.writeInt(STORED);
                    out.writeInt(step);
                    out.writeInt(width);
                }
            }
        }
        out.writeInt(map.fields().size());
        write(map.cases(), out);
        for (FieldMap.Fields fields : map.fields()) {
            out.writeInt(fields.width());
            write(fields.groups(), out);
            for (List<Integer> steps : fields.codes()) {
                write(steps, out);
            }
            write(fields.cells(), out);
            out.writeBoolean(!fields.values().isEmpty());
            for (BigInteger value : fields.values()) {
                ClientPlanCodec.writeValue(value, out);
            }
        }
    }

    private static void write(List<Integer> numbers, SectionWriter out) throws IOException {
        out.writeInt(numbers.size());
        for (int number : numbers) {
            out.writeInt(number);
        }
    }

    static TotalFields read(int rows, int totals, SectionReader in) throws IOException {
        int parts = in.readInt("the parts of a total", 1, Integer.MAX_VALUE);
        TotalFieldsCodec codec = new TotalFieldsCodec(in, totals / parts);
        codec.require(totals > 0 && totals % parts == 0);
        return codec.read(rows, parts);
    }

    private TotalFields read(int rows, int parts) throws IOException {
        List<Integer> places = numbers(0, bits - 1);
        require(!places.isEmpty() && rows % places.size() == 0);
        int groups = rows / places.size(), room = bits - 1 - Collections.max(places);
        boolean signed = in.readBoolean("whether fields are signed");
        int role = in.readByte("a column's reducer");
        require(role > ColumnRole.KEY.ordinal() && role < ColumnRole.values().length);
        BigInteger otherwise = number();

        List<FieldMap.TextAxis> texts = new ArrayList<>();
        long cases = 1, reads = rows;
        for (int left = in.readInt("a column's tested columns", 0, MAX_AXES); left > 0; left--) {
            texts.add(axis(groups, room));
            cases *= texts.getLast().classCount();
            reads *= texts.getLast().codes() instanceof FieldMap.Every(int size) ? size : 1;
            require(cases <= bits && reads <= bits);
        }
        int count = in.readInt("a column's sums", 0, (int) cases);
        List<Integer> ofCase = numbers(-1, count - 1);
        require(ofCase.size() == cases);
        List<FieldMap.Fields> fields = new ArrayList<>();
        while (fields.size() < count) {
            fields.add(fields(groups, texts, room));
            require(reads * fields.getLast().cells().size() <= Math.max(bits, rows));
        }
        Reducer reducer = Reducer.valueOf(ColumnRole.values()[role].name());
        return new TotalFields(places, new FieldMap(groups, parts, signed, reducer, otherwise, texts, ofCase, fields));
    }

    private FieldMap.TextAxis axis(int groups, int room) throws IOException {
        int column = in.readInt("a tested column", 0, Integer.MAX_VALUE);
        List<Integer> classes = numbers(0, bits);
        require(!classes.isEmpty());
        List<String> literals = new ArrayList<>();
        while (literals.size() < classes.size() - 1) {
            literals.add(in.readString("a literal", ClientPlanCodec.MAX_TEXT_BYTES));
        }
        FieldMap.Codes codes = switch (in.readInt("a tested column's form", EVERY, STORED)) {
            case EVERY -> new FieldMap.Every(in.readInt("a tested column's codes", 1, bits));
            case OF_GROUP -> new FieldMap.OfGroup(numbers(0, Integer.MAX_VALUE));
            default -> new FieldMap.Stored(in.readInt("a code's field", 0, room), in.readInt("a code's width", 1, N));
        };
        require(!(codes instanceof FieldMap.OfGroup(List<Integer> ofGroup)) || ofGroup.size() == groups);
        return new FieldMap.TextAxis(column, literals, classes, codes);
    }

    private FieldMap.Fields fields(int groups, List<FieldMap.TextAxis> texts, int room) throws IOException {
        int width = in.readInt("a field's width", 1, N);
        List<Integer> ofGroup = numbers(0, room);
        require(ofGroup.size() == groups);
        int left = room - Collections.max(ofGroup);
        List<List<Integer>> codes = new ArrayList<>();
        for (FieldMap.TextAxis axis : texts) {
            List<Integer> steps = numbers(0, left);
            require(steps.size() == (axis.codes() instanceof FieldMap.Every(int size) ? size : 0));
            left -= steps.isEmpty() ? 0 : Collections.max(steps);
            codes.add(steps);
        }
        List<Integer> cells = numbers(0, left);
        List<@Nullable BigInteger> values = new ArrayList<>();
        for (int count = in.readBoolean("whether fields count rows") ? cells.size() : 0; count > 0; count--) {
            values.add(number());
        }
        return new FieldMap.Fields(width, ofGroup, codes, cells, values);
    }

    private @Nullable BigInteger number() throws IOException {
        Object value = ClientPlanCodec.readValue(in);
        return value == null ? null : Values.number(value);
    }

    private List<Integer> numbers(int min, int max) throws IOException {
        List<Integer> numbers = new ArrayList<>();
        for (int left = in.readInt("a list of fields", 0, Integer.MAX_VALUE); left > 0; left--) {
            numbers.add(in.readInt("a field's place", min, max));
        }
        return numbers;
    }

    private void require(boolean sound) {
        if (!sound) {
            throw in.damaged("a column's fields do not fit its totals");
        }
    }
}
