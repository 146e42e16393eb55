package dev.gyre.sql.query.result;

import dev.gyre.ClientKey;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.SectionReader;
import dev.gyre.spi.Keys;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.table.SealedDictionary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads what {@link ResultWriter} wrote: any part, any number of times, a batch at a time. It needs no key. */
final class ResultReader implements Closeable {
    private record Head(
            String sql,
            ClientPlan finish,
            List<List<ColumnRole>> roles,
            @Nullable SealedPlan sealed) {}

    private final ContainerReader container;
    private Head head;

    /** The offsets of each part's sections. */
    private final List<List<Long>> sections = new ArrayList<>();

    ResultReader(Path file) throws IOException {
        this(ContainerReader.open(file, FileKind.RESULT));
    }

    /** Checks every checksum first, so that a damaged file gives no row at all. */
    ResultReader(ContainerReader container) throws IOException {
        this.container = container;
        try {
            container.verify();
            head = container.section(this::readHead);
            while (sections.size() < finish().parts().size()) {
                List<Long> offsets = new ArrayList<>();
                for (long offset = container.position();
                        container.section(
                                in -> in.readByte("a section's tag") != ResultWriter.END && in.skipRest() >= 0);
                        offset = container.position()) {
                    offsets.add(offset);
                }
                sections.add(offsets);
            }
        } catch (IOException | RuntimeException e) {
            container.close();
            throw e;
        }
    }

    private Head readHead(SectionReader in) throws IOException {
        String sql = in.readString("the SQL", ClientPlanCodec.MAX_TEXT_BYTES);
        ClientPlan finish = ClientPlanCodec.read(in);
        List<List<ColumnRole>> roles = new ArrayList<>();
        for (PartPlan part : finish.parts()) {
            roles.add(new ArrayList<>());
            if (container.header().version() > 1 && in.readBoolean("whether groups are spread over batches")) {
                for (int left = part.columns(); left > 0; left--) {
                    roles.getLast()
                            .add(ColumnRole.values()[in.readInt("a column's role", 0, ColumnRole.values().length - 1)]);
                }
            }
        }
        return new Head(
                sql, finish, roles, sql.isEmpty() && container.header().version() > 1 ? SealedPlan.read(in) : null);
    }

    void requireKey(ClientKey key) {
        container.header().key().require(Keys.id(key), container.name(), "the client key");
    }

    /** Null unless the query was prepared. */
    @Nullable
    SealedPlan sealed() {
        return head.sealed();
    }

    /** From now on, reads by a prepared query's own plan. Gives the most rows that a part may have, or 0 for any number. */
    int unseal(ClientKey key) throws IOException {
        SealedPlan sealed = head.sealed();
        if (sealed == null) {
            return 0;
        }
        SealedPlan.Opened opened = sealed.open(key, container.name());
        if (!outline(opened.plan()).equals(outline(finish()))) {
            throw container.damaged("its parts are not those of its sealed plan");
        }
        head = new Head(head.sql(), opened.plan(), head.roles(), sealed);
        return opened.maxRows();
    }

    private static List<?> outline(ClientPlan plan) {
        return plan.parts().stream()
                .map(part -> List.of(part.columns(), part.dictionaries()))
                .toList();
    }

    String sql() {
        return head.sql();
    }

    ClientPlan finish() {
        return head.finish();
    }

    /** Starts to read a part. */
    Reading part(int index) {
        return new Reading(index);
    }

    /** One reading of one part. */
    final class Reading {
        final PartPlan plan;

        /** None unless a group's aggregates may be spread over several batches. */
        final List<ColumnRole> roles;

        private final Iterator<Long> offsets;
        private Map<Integer, SealedDictionary> dictionaries = Map.of();

        private Reading(int index) {
            plan = finish().parts().get(index);
            roles = head.roles().get(index);
            offsets = sections.get(index).iterator();
        }

        /** Those of the last batch, by the table's column. */
        Map<Integer, SealedDictionary> dictionaries() {
            return dictionaries;
        }

        /** The next batch, or none at the end. */
        Optional<Batch> next() throws IOException {
            Optional<Batch> batch = Optional.empty();
            while (batch.isEmpty() && offsets.hasNext()) {
                batch = container.sectionAt(offsets.next(), this::section);
            }
            return batch;
        }

        private Optional<Batch> section(SectionReader in) throws IOException {
            int tag = in.readByte("a section's tag");
            if (tag == ResultWriter.DICTIONARIES) {
                dictionaries = new HashMap<>();
                for (int column : plan.dictionaries()) {
                    dictionaries.put(column, SealedDictionary.read(in));
                }
                return Optional.empty();
            }
            if (tag == ResultWriter.BATCH) {
                if (dictionaries.size() != plan.dictionaries().size()) {
                    throw in.damaged("rows come before their dictionaries");
                }
                return Optional.of(
                        BatchCodec.read(plan.columns(), container.header().version(), in));
            }
            throw in.damaged("a section is of no known kind");
        }
    }

    @Override
    public void close() throws IOException {
        container.close();
    }
}
