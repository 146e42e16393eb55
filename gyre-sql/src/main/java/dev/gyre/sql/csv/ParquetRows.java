package dev.gyre.sql.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.IoConsumer;
import dev.gyre.sql.table.Dictionary;
import dev.hardwood.InputFile;
import dev.hardwood.metadata.LogicalType;
import dev.hardwood.metadata.PhysicalType;
import dev.hardwood.reader.ParquetFileReader;
import dev.hardwood.reader.RowReader;
import dev.hardwood.schema.ColumnProjection;
import dev.hardwood.schema.SchemaNode;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** The top-level columns of a Parquet file. Each visit opens the file anew. */
final class ParquetRows implements TypedRows {
    /** The library logs which instructions it uses. A logger keeps its level only while it is held. */
    private static final Logger LIBRARY_LOG = Logger.getLogger("dev.hardwood");

    static {
        if (LIBRARY_LOG.getLevel() == null) {
            LIBRARY_LOG.setLevel(Level.WARNING);
        }
    }

    /** How a column is read: {@code value} takes a row and the column's name. */
    private record Form(TypeKind kind, BiFunction<RowReader, String, Object> value) {}

    private final Path path;
    private final List<SchemaNode> fields;
    private final List<String> names;

    ParquetRows(Path path) throws IOException {
        this.path = path;
        try (ParquetFileReader file = open()) {
            fields = file.getFileSchema().getRootNode().children();
            file.getFileMetaData().rowGroups().stream()
                    .flatMap(group -> group.columns().stream())
                    .map(chunk -> chunk.metaData().codec().name())
                    .filter(codec -> !codec.matches("UNCOMPRESSED|SNAPPY|GZIP|ZSTD"))
                    .findFirst()
                    .ifPresent(codec -> {
                        throw new GyreException(
                                ErrorCode.NOT_SUPPORTED,
                                path + " is compressed with " + codec + "; write it with Snappy, gzip or Zstandard");
                    });
        }
        names = fields.stream().map(field -> Dictionary.normalize(field.name())).toList();
    }

    private ParquetFileReader open() throws IOException {
        return guarded(() -> ParquetFileReader.open(InputFile.of(path)));
    }

    /** The library has no exception of its own for a bad file. */
    private <T> T guarded(Callable<T> reading) throws IOException {
        try {
            return reading.call();
        } catch (GyreException | FileSystemException e) {
            throw e;
        } catch (Exception e) {
            throw new GyreException(
                    ErrorCode.INVALID_ARGUMENT,
                    path + " is Parquet that is damaged, or that Gyre cannot read: " + e.getMessage(),
                    e);
        }
    }

    @Override
    public String name() {
        return path.toString();
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public TypeKind kind(int column) {
        return form(column).kind();
    }

    private Form form(int column) {
        if (!(fields.get(column) instanceof SchemaNode.PrimitiveNode field) || field.maxRepetitionLevel() > 0) {
            throw unreadable(column, "is nested: a list, a map or a struct");
        }
        boolean narrow = field.type() == PhysicalType.INT32;
        return switch (field.logicalType()) {
            case null -> plain(column, field.type());
            case LogicalType.NullType _ -> plain(column, field.type());
            case LogicalType.IntType type when type.isSigned() -> plain(column, field.type());
            case LogicalType.IntType _ ->
                new Form(
                        TypeKind.INTEGER,
                        (row, name) -> narrow
                                ? Integer.toUnsignedLong(row.getInt(name))
                                : new BigInteger(Long.toUnsignedString(row.getLong(name))));
            case LogicalType.DecimalType _ -> new Form(TypeKind.DECIMAL, RowReader::getDecimal);
            case LogicalType.DateType _ -> new Form(TypeKind.DATE, RowReader::getDate);
            case LogicalType.TimestampType type ->
                type.isAdjustedToUTC()
                        ? new Form(TypeKind.TIMESTAMPTZ, RowReader::getTimestamp)
                        : new Form(TypeKind.TIMESTAMP, RowReader::getLocalTimestamp);
            case LogicalType.StringType _, LogicalType.EnumType _, LogicalType.JsonType _ ->
                new Form(TypeKind.TEXT, (row, name) -> text(row.getBinary(name), column));
            case LogicalType.UuidType _ -> new Form(TypeKind.TEXT, RowReader::getUuid);
            case LogicalType other ->
                throw unreadable(column, "has the type " + other.getClass().getSimpleName() + ", which Gyre lacks");
        };
    }

    private Form plain(int column, PhysicalType type) {
        return switch (type) {
            case BOOLEAN -> new Form(TypeKind.BOOLEAN, RowReader::getBoolean);
            case INT32 -> new Form(TypeKind.INTEGER, RowReader::getInt);
            case INT64 -> new Form(TypeKind.INTEGER, RowReader::getLong);
            case INT96 -> new Form(TypeKind.TIMESTAMPTZ, RowReader::getTimestamp);
            case FLOAT -> new Form(TypeKind.DECIMAL, RowReader::getFloat);
            case DOUBLE -> new Form(TypeKind.DECIMAL, RowReader::getDouble);
            case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
                throw unreadable(column, "holds bytes that are not marked as text");
        };
    }

    private String text(byte[] bytes, int column) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException _) {
            throw unreadable(column, "holds text that is not UTF-8");
        }
    }

    @Override
    public void forEach(List<Integer> columns, IoConsumer<List<TypedValue>> action) throws IOException {
        List<Form> forms = columns.stream().map(this::form).toList();
        String[] stored =
                columns.stream().map(column -> fields.get(column).name()).toArray(String[]::new);
        // A projection takes a dot in a name for a path.
        ColumnProjection projection = Stream.of(stored).anyMatch(name -> name.contains("."))
                ? ColumnProjection.all()
                : ColumnProjection.columns(stored);
        try (ParquetFileReader file = open();
                RowReader rows = guarded(
                        () -> file.buildRowReader().projection(projection).build())) {
            long done = 0;
            while (guarded(rows::hasNext)) {
                long row = ++done;
                action.accept(guarded(() -> {
                    rows.next();
                    List<TypedValue> values = new ArrayList<>(stored.length);
                    for (int i = 0; i < stored.length; i++) {
                        values.add(
                                rows.isNull(stored[i])
                                        ? TypedValue.NULL
                                        : value(forms.get(i).value().apply(rows, stored[i]), row, columns.get(i)));
                    }
                    return values;
                }));
            }
            if (done != file.getFileMetaData().numRows()) {
                throw new GyreException(path + " is damaged: it has " + done + " rows, and its footer says otherwise");
            }
        }
    }

    @Override
    public void close() {}
}
