package dev.gyre.server.pg;

import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.pg.PgAnswer.Field;
import dev.gyre.server.pg.PgWire.Message;
import dev.gyre.server.pg.catalog.PgType;
import dev.gyre.server.pg.catalog.SystemTables;
import dev.gyre.sql.Cell;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One client's queries, simple and extended.
 *
 * <p>PostgreSQL skips what a client has already sent once a statement fails. If the proxy did so when a result fails to
 * decrypt, the server would see that no further query came. So each message is handled in two steps. The first does all
 * that the server can see, and queues a reply. The replies, which decrypt, run when the client asks for them. After one
 * fails, first steps go on as before, and only their replies are dropped. Nor does a failure ever abort a transaction.
 */
final class PgSession implements Closeable {
    private static final int MESSAGE_BYTES = 1 << 20;
    private static final int STATEMENTS = 4_096;
    private static final int PORTALS = 256;
    private static final PgStatement NOTHING = new PgStatement("", List.of());

    private interface Step {
        void run() throws IOException;
    }

    private record Reply(PgStatement statement, Step step) {}

    /** A prepared statement. Its fields are there once the client has asked for them. */
    private record Parsed(
            PgStatement statement,
            List<Integer> types,
            @Nullable List<Field> fields) {}

    private final PgWire wire;
    private final KeyHolder holder;
    private final Function<Throwable, String> wording;
    private final PgSettings settings = new PgSettings();
    private final Map<String, Parsed> statements = new HashMap<>();
    private final Map<String, PgPortal> portals = new HashMap<>();
    private final List<Reply> replies = new ArrayList<>();

    /** Answers that are closed once the queued replies have run. */
    private final List<PgAnswer> retired = new ArrayList<>();

    /** The statement that an error's position is in. */
    private PgStatement current = NOTHING;

    /** A first step has failed, so messages are skipped until the next Sync. */
    private boolean skipping;

    /** A reply has failed, so replies are dropped until the next Sync. */
    private boolean muted;

    private volatile boolean cancelled;

    PgSession(PgWire wire, KeyHolder holder, Function<Throwable, String> wording) {
        this.wire = wire;
        this.holder = holder;
        this.wording = wording;
    }

    /** Returns when the client says goodbye. */
    void serve() throws IOException {
        ready();
        boolean idle = true;
        for (Message message = wire.read(MESSAGE_BYTES); message.type() != 'X'; message = wire.read(MESSAGE_BYTES)) {
            if (idle) {
                cancelled = false;
            }
            if (!skipping) {
                firstStep(message);
            }
            idle = message.type() == 'S' || message.type() == 'Q';
            if (idle) {
                ready();
            } else if (message.type() == 'H' || skipping || replies.size() > PORTALS) {
                sendReplies();
                wire.flush();
            }
        }
    }

    /** Stops the statement that is running, if one is. Any thread may call it. */
    void cancel() {
        cancelled = true;
    }

    private void firstStep(Message message) {
        current = NOTHING;
        try {
            switch (message.type()) {
                case 'Q' -> query(message.string());
                case 'P' -> parse(message);
                case 'B' -> bind(message);
                case 'D' -> describe(message.body().get() == 'S', message.string());
                case 'E' -> execute(portal(message.string()), message.body().getInt());
                case 'C' -> discard(message.body().get() == 'S', message.string());
                case 'S', 'H' -> {}
                default -> throw PgError.protocol("the proxy takes no message of type " + (int) message.type());
            }
        } catch (IOException | RuntimeException | StackOverflowError e) {
            PgError error = error(e, current);
            skipping = true;
            reply(() -> {
                throw error;
            });
        }
    }

    private void query(String sql) throws IOException {
        List<PgStatement> all = PgStatement.split(sql);
        if (all.size() > PORTALS) {
            throw new PgError("54000", "the limit on the statements of one message is " + PORTALS);
        }
        for (PgStatement statement : all.isEmpty() ? List.of(NOTHING) : all) {
            PgAnswer answer = answer(statement, List.of());
            retired.add(answer);
            PgPortal portal = new PgPortal(statement, answer, answer.fields(), List.of());
            if (!portal.fields().isEmpty()) {
                describe(portal);
            }
            execute(portal, 0);
        }
    }

    private void parse(Message message) {
        String name = message.string();
        List<PgStatement> all = PgStatement.split(message.string());
        if (all.size() > 1) {
            throw new PgError("42601", "cannot insert multiple commands into a prepared statement");
        }
        PgStatement statement = all.isEmpty() ? NOTHING : all.getFirst();
        List<Integer> types = new ArrayList<>();
        for (int left = message.count(); left > 0; left--) {
            types.add(message.body().getInt());
        }
        types.addAll(Collections.nCopies(Math.max(0, statement.parameters() - types.size()), 0));
        requireRoom(statements, name, STATEMENTS, "prepared statements");
        statements.put(name, new Parsed(statement, types, null));
        reply(() -> wire.send('1'));
    }

    private void bind(Message message) throws IOException {
        String name = message.string();
        Parsed parsed = statement(message.string());
        List<Integer> formats = formats(message);
        if (message.count() != parsed.types().size()) {
            throw PgError.protocol("the statement takes " + parsed.types().size() + " parameters");
        }
        PgPortal.requireFormats(formats, parsed.types().size());
        List<Cell> parameters = new ArrayList<>();
        for (int type : parsed.types()) {
            parameters.add(PgCodec.decode(message.value(), type, PgPortal.isBinary(formats, parameters.size())));
        }
        requireRoom(portals, name, PORTALS, "portals");
        PgAnswer answer = answer(parsed.statement(), parameters);
        List<Field> fields = Objects.requireNonNullElse(parsed.fields(), answer.fields());
        requireFit(answer, fields, parsed.statement());
        retire(portals.put(name, new PgPortal(parsed.statement(), answer, fields, formats(message))));
        reply(() -> wire.send('2'));
    }

    /** The client reads rows by the types that it was told, and any value can be sent as text. An integer's range grows with parameters and rows, so it is checked when it is sent. */
    private static void requireFit(PgAnswer answer, List<Field> told, PgStatement statement) {
        List<Field> found = answer.fields();
        boolean fits = found.size() == told.size()
                && IntStream.range(0, told.size()).allMatch(i -> {
                    PgType type = told.get(i).type();
                    return type == found.get(i).type()
                            || type == PgType.TEXT
                            || ((type == PgType.NUMERIC || type == PgType.INT8) && answer.isInteger(i));
                });
        if (!fits && statement.kind() == PgStatement.Kind.QUERY) {
            throw new PgError("0A000", "cached plan must not change result type");
        }
    }

    private void describe(boolean isStatement, String name) throws IOException {
        if (!isStatement) {
            describe(portal(name));
            return;
        }
        Parsed parsed = statement(name);
        List<Field> fields = answer(
                        parsed.statement(),
                        parsed.types().stream().map(PgCodec::sample).toList())
                .fields();
        statements.put(name, new Parsed(parsed.statement(), parsed.types(), fields));
        reply(() -> {
            wire.send('t', body -> {
                body.writeShort(parsed.types().size());
                for (int type : parsed.types()) {
                    body.writeInt(type == 0 ? PgType.TEXT.oid : type);
                }
            });
            PgPortal.describe(wire, fields, List.of());
        });
    }

    private void describe(PgPortal portal) {
        reply(() -> PgPortal.describe(wire, portal.fields(), portal.formats()));
    }

    private void execute(PgPortal portal, int limit) throws IOException {
        current = portal.statement();
        List<String> notes = portal.answer().fetch((_, _) -> checkCancelled());
        reply(() -> {
            for (String note : notes) {
                wire.send("NOTICE", new PgError("00000", note));
            }
            portal.sendRows(wire, limit, this::checkCancelled);
        });
    }

    private void discard(boolean isStatement, String name) {
        if (isStatement) {
            statements.remove(name);
        } else {
            retire(portals.remove(name));
        }
        reply(() -> wire.send('3'));
    }

    private PgAnswer answer(PgStatement statement, List<Cell> parameters) throws IOException {
        current = statement;
        SystemTables catalog = new SystemTables(holder::tables, settings.values());
        return switch (statement.kind()) {
            case QUERY -> new RemoteAnswer(holder, statement.sql(), parameters);
            case CATALOG -> LocalAnswers.catalog(statement, parameters, catalog);
            case SHOW -> LocalAnswers.show(statement, catalog);
            case COMMAND ->
                LocalAnswers.command(
                        statement,
                        settings,
                        name -> statements.keySet().removeIf(each -> name.equals("all") || each.equals(name)));
        };
    }

    private void reply(Step step) {
        replies.add(new Reply(current, step));
    }

    private void sendReplies() throws IOException {
        for (Reply reply : replies) {
            try {
                if (!muted) {
                    reply.step().run();
                }
            } catch (SocketException e) {
                throw e;
            } catch (IOException | RuntimeException e) {
                muted = true;
                wire.send("ERROR", error(e, reply.statement()));
            }
        }
        replies.clear();
        closeRetired();
    }

    private void ready() throws IOException {
        sendReplies();
        skipping = false;
        muted = false;
        if (!settings.inTransaction) {
            close();
        }
        wire.send('Z', body -> body.write(settings.inTransaction ? 'T' : 'I'));
        wire.flush();
    }

    /** Closes all portals, as the end of a transaction does. */
    @Override
    public void close() throws IOException {
        portals.values().forEach(this::retire);
        portals.clear();
        closeRetired();
    }

    private void retire(@Nullable PgPortal portal) {
        if (portal != null) {
            retired.add(portal.answer());
        }
    }

    private void closeRetired() throws IOException {
        while (!retired.isEmpty()) {
            retired.removeLast().close();
        }
    }

    private void checkCancelled() {
        if (cancelled) {
            throw new CancellationException();
        }
    }

    private PgError error(Throwable failure, PgStatement statement) {
        return PgError.of(failure, statement.source(), statement.start(), wording);
    }

    private Parsed statement(String name) {
        return Optional.ofNullable(statements.get(name))
                .orElseThrow(() -> new PgError("26000", "there is no prepared statement \"" + name + "\""));
    }

    private PgPortal portal(String name) {
        return Optional.ofNullable(portals.get(name))
                .orElseThrow(() -> new PgError("34000", "there is no portal \"" + name + "\""));
    }

    private static List<Integer> formats(Message message) {
        return Stream.generate(message::count).limit(message.count()).toList();
    }

    private static void requireRoom(Map<String, ?> held, String name, int limit, String what) {
        if (held.size() >= limit && !held.containsKey(name)) {
            throw new PgError("54000", "the limit on a connection's " + what + " is " + limit);
        }
    }
}
