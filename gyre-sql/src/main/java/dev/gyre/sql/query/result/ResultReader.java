package dev.gyre.sql.query.result;

import dev.gyre.ClientKey;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.SectionReader;
import dev.gyre.spi.Keys;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.table.SealedDictionary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads what {@link ResultWriter} wrote, a batch at a time. It needs no key. */
final class ResultReader implements Closeable {
    private record Head(String sql, ClientPlan finish, List<ColumnRole> roles) {}

    private final ContainerReader container;
    private final Head head;
    private Map<Integer, SealedDictionary> dictionaries = Map.of();
    private boolean ended;

    ResultReader(Path file) throws IOException {
        this(ContainerReader.open(file, FileKind.RESULT));
    }

    /** Checks every checksum first, so that a damaged file gives no row at all. */
    ResultReader(ContainerReader container) throws IOException {
        this.container = container;
        try {
            container.verify();
            head = container.section(this::readHead);
        } catch (IOException | RuntimeException e) {
            container.close();
            throw e;
        }
    }

    private Head readHead(SectionReader in) throws IOException {
        String sql = in.readString("the SQL", ClientPlanCodec.MAX_TEXT_BYTES);
        ClientPlan finish = ClientPlanCodec.read(in);
        List<ColumnRole> roles = new ArrayList<>();
        if (container.header().version() > 1 && in.readBoolean("whether groups are spread over batches")) {
            while (roles.size() < finish.columns()) {
                roles.add(ColumnRole.values()[in.readInt("a column's role", 0, ColumnRole.values().length - 1)]);
            }
        }
        return new Head(sql, finish, roles);
    }

    /** None unless a group's aggregates may be spread over several batches. */
    List<ColumnRole> roles() {
        return head.roles();
    }

    void requireKey(ClientKey key) {
        container.header().key().require(Keys.id(key), container.name(), "the client key");
    }

    String sql() {
        return head.sql();
    }

    ClientPlan finish() {
        return head.finish();
    }

    /** Those of the last batch, by the table's column. */
    Map<Integer, SealedDictionary> dictionaries() {
        return dictionaries;
    }

    /** The next batch, or none at the end. */
    Optional<Batch> next() throws IOException {
        Optional<Batch> batch = Optional.empty();
        while (batch.isEmpty() && !ended) {
            batch = container.section(this::section);
        }
        return batch;
    }

    private Optional<Batch> section(SectionReader in) throws IOException {
        switch (in.readByte("a section's tag")) {
            case ResultWriter.END -> ended = true;
            case ResultWriter.DICTIONARIES -> {
                dictionaries = new HashMap<>();
                for (int column : finish().dictionaries()) {
                    dictionaries.put(column, SealedDictionary.read(in));
                }
            }
            case ResultWriter.BATCH -> {
                if (dictionaries.size() != finish().dictionaries().size()) {
                    throw in.damaged("rows come before their dictionaries");
                }
                return Optional.of(
                        BatchCodec.read(finish().columns(), container.header().version(), in));
            }
            default -> throw in.damaged("a section is of no known kind");
        }
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        container.close();
    }
}
