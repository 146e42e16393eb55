package dev.gyre.sql.table;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The stored form of a schema, with the encoding of each column. */
public final class SchemaCodec {
    private static final int INT = 0;
    private static final int DECIMAL = 1;
    private static final int BOOL = 2;
    private static final int DATE = 3;
    private static final int TEXT = 4;
    private static final int ENUM = 5;
    private static final int TIMESTAMP = 6;
    private static final int VARCHAR = 7;

    private SchemaCodec() {}

    static void write(Schema schema, List<ColumnEncoding> encodings, SectionWriter out) throws IOException {
        out.writeInt(schema.size());
        for (int i = 0; i < schema.size(); i++) {
            out.writeString(schema.column(i).name());
            write(schema.column(i).type(), out);
            out.writeBoolean(schema.column(i).nullable());
            out.writeString(encodings.get(i).toString());
            out.writeBoolean(schema.column(i).fingerprint());
        }
    }

    /** A schema apart from any table. */
    public static void write(Schema schema, SectionWriter out) throws IOException {
        write(
                schema,
                IntStream.range(0, schema.size())
                        .mapToObj(i -> schema.column(i).clear() ? ColumnEncoding.CLEAR : ColumnEncoding.BLOCKS)
                        .toList(),
                out);
    }

    public static Schema read(SectionReader in) throws IOException {
        return read(in, 2, new ArrayList<>());
    }

    /** Reads a table's schema, which is within {@link Limits}, and adds each column's encoding to a list. */
    static Schema read(SectionReader in, int version, List<ColumnEncoding> encodings) throws IOException {
        int count = in.readInt("the column count", 1, Limits.COLUMNS);
        List<Column> columns = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < count; i++) {
            String name = in.readString("a column's name", 3 * Limits.NAME_LENGTH);
            if (name.isEmpty() || !seen.add(Names.fold(name))) {
                throw in.damaged("the name of column " + (i + 1) + " is empty or repeated");
            }
            ColumnType type = readType(in);
            boolean nullable = in.readBoolean("a column's nullability");
            encodings.add(readEncoding(in, version));
            boolean clear = encodings.getLast() == ColumnEncoding.CLEAR;
            if (clear && type instanceof ColumnType.Varchar) {
                throw in.damaged("a varchar is marked as clear");
            }
            columns.add(new Column(
                    name, type, nullable, clear, version > 1 && in.readBoolean("whether a column has fingerprints")));
        }
        return new Schema(columns);
    }

    private static ColumnEncoding readEncoding(SectionReader in, int version) throws IOException {
        if (version == 1) {
            return in.readBoolean("a column's secrecy") ? ColumnEncoding.CLEAR : ColumnEncoding.BLOCKS;
        }
        String label = in.readString("a column's encoding", Limits.NAME_LENGTH);
        return Stream.of(ColumnEncoding.values())
                .filter(encoding -> encoding.toString().equals(label))
                .findFirst()
                .orElseThrow(() -> in.tooNew("has a column in an unknown encoding"));
    }

    private static void write(ColumnType type, SectionWriter out) throws IOException {
        switch (type) {
            case ColumnType.Int(Width width) -> write(INT, width, out);
            case ColumnType.Date(Width width) -> write(DATE, width, out);
            case ColumnType.Bool _ -> out.writeInt(BOOL);
            case ColumnType.Decimal(Width width, int scale) -> {
                write(DECIMAL, width, out);
                out.writeInt(scale);
            }
            case ColumnType.Text(int bits) -> {
                out.writeInt(TEXT);
                out.writeInt(bits);
            }
            case ColumnType.Enumerated(List<String> labels) -> {
                out.writeInt(ENUM);
                out.writeInt(labels.size());
                for (String label : labels) {
                    out.writeString(label);
                }
            }
            case ColumnType.Timestamp(Width width, int scale, boolean zoned) -> {
                write(TIMESTAMP, width, out);
                out.writeInt(scale);
                out.writeBoolean(zoned);
            }
            case ColumnType.Varchar(int bytes) -> {
                out.writeInt(VARCHAR);
                out.writeInt(bytes);
            }
        }
    }

    private static ColumnType readType(SectionReader in) throws IOException {
        return switch (in.readInt("a column's type", INT, Integer.MAX_VALUE)) {
            case INT -> new ColumnType.Int(readWidth(in));
            case DECIMAL -> new ColumnType.Decimal(readWidth(in), in.readInt("a column's scale", 0, Limits.SCALE));
            case BOOL -> new ColumnType.Bool();
            case DATE -> new ColumnType.Date(readWidth(in));
            case TEXT -> new ColumnType.Text(in.readInt("the width of a text code", 1, Limits.CODE_BITS));
            case ENUM -> readEnum(in);
            case TIMESTAMP ->
                new ColumnType.Timestamp(
                        readWidth(in),
                        in.readInt("a timestamp's scale", 0, Times.MAX_SCALE),
                        in.readBoolean("a timestamp's zone"));
            case VARCHAR -> new ColumnType.Varchar(in.readInt("a varchar's length", 1, Limits.VARCHAR_BYTES));
            default -> throw in.tooNew("has a column of an unknown type");
        };
    }

    private static ColumnType readEnum(SectionReader in) throws IOException {
        List<String> labels = new ArrayList<>();
        for (int left = in.readInt("the length of an enum's list", 1, Limits.ENUM_LABELS); left > 0; left--) {
            labels.add(in.readString("a text of an enum", 3 * Limits.NAME_LENGTH));
        }
        try {
            return new ColumnType.Enumerated(labels);
        } catch (IllegalArgumentException e) {
            throw in.damaged(String.valueOf(e.getMessage()));
        }
    }

    private static void write(int tag, Width width, SectionWriter out) throws IOException {
        out.writeInt(tag);
        out.writeInt(width.bits());
        out.writeBoolean(width.signed());
    }

    private static Width readWidth(SectionReader in) throws IOException {
        return new Width(in.readInt("a column's width", 1, Limits.COLUMN_BITS), in.readBoolean("a column's sign"));
    }
}
