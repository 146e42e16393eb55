package dev.gyre.sql.query.syntax;

import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Names;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the words of a valid statement show, whatever its tables are. The answers err on the side of caution, and hold even
 * if a table's schema is forged.
 */
public final class SqlWords {
    private static final Set<String> COUNTS = Set.of("LIMIT", "OFFSET", "FIRST", "NEXT");
    private static final Set<String> CLAUSES = Set.of("WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "FETCH");
    private static final Set<String> BEFORE_ITEM = Set.of("SELECT", "BY", ",");
    private static final Set<String> AFTER_ITEM = Set.of(",", ")", ";", "", "FROM", "ASC", "DESC", "NULLS");

    /** After these, a column may go by another name, or be compared with no name. */
    private static final Set<String> RENAMING = Set.of("SELECT", "UNION", "INTERSECT", "EXCEPT", "TABLE", "NATURAL");

    private final String sql;
    private final List<Cell> parameters;
    private final List<Token> tokens;
    private final Set<String> operands = new HashSet<>();
    private boolean constants;
    private boolean renames;

    public SqlWords(String sql, List<Cell> parameters) {
        this.sql = sql;
        this.parameters = parameters;
        tokens = Lexer.tokens(sql);
        renames = !word(0).equals("SELECT");
        int depth = 0;
        boolean inFrom = false, inKeys = false;
        for (int i = 0; i < tokens.size(); i++) {
            String word = word(i);
            depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
            if (depth == 0) {
                inFrom = word.equals("FROM") || (inFrom && !endsFrom(i));
                inKeys = word.equals("BY") || (inKeys && !word.equals("SELECT"));
            }
            renames |= (i > 0 && RENAMING.contains(word)) || (inFrom && word.equals("("));
            switch (tokens.get(i).type()) {
                case STRING -> constants = true;
                case PARAMETER -> constants |= !COUNTS.contains(word(i - 1));
                case NUMBER -> constants |= !COUNTS.contains(word(i - 1)) && !(depth == 0 && inKeys && isItem(i, i));
                case WORD, QUOTED_NAME -> {
                    constants |= word.equals("TRUE") || word.equals("FALSE");
                    if (depth != 0 || !isItem(word(i - 1).equals(".") ? i - 2 : i, i)) {
                        operands.add(Names.fold(tokens.get(i).value()));
                    }
                }
                case SYMBOL, END -> {}
            }
        }
    }

    private String word(int index) {
        return index < 0 || index >= tokens.size() ? "" : tokens.get(index).word();
    }

    private boolean endsFrom(int index) {
        return CLAUSES.contains(word(index))
                && !word(index - 1).equals(".")
                && !word(index - 1).equals("AS");
    }

    /** Whether these tokens are a whole item of a list, with no operator and no alias. */
    private boolean isItem(int first, int last) {
        return BEFORE_ITEM.contains(word(first - 1))
                && (AFTER_ITEM.contains(word(last + 1)) || CLAUSES.contains(word(last + 1)));
    }

    /** Whether it has a literal or a parameter, other than NULL, a count of rows, or a key's position in the select list. */
    public boolean hasConstants() {
        return constants;
    }

    /** Whether a column of this name may be more than selected, grouped by or sorted by, as it is. */
    public boolean mayComputeOn(String column) {
        return renames || operands.contains(Names.fold(column));
    }

    /** The statement with its comments blanked, and a literal in the place of each parameter. */
    public String text() {
        StringBuilder text = new StringBuilder();
        int offset = 0;
        Position at = new Position(1, 1);
        for (int i = 0; i < tokens.size() - 1; i++) {
            for (; !at.equals(tokens.get(i).at()); offset = sql.offsetByCodePoints(offset, 1)) {
                text.append(sql.charAt(offset) == '\n' ? '\n' : ' ');
                at = at.after(sql.charAt(offset));
            }
            for (int end = offset + tokens.get(i).text().length();
                    offset < end;
                    offset = sql.offsetByCodePoints(offset, 1)) {
                at = at.after(sql.charAt(offset));
            }
            text.append(spell(i));
        }
        return text.toString();
    }

    /** The statement with one space in the place of each run of comments and white space. */
    public String compact() {
        return tokens.stream()
                .map(token -> (token.spaced() ? " " : "") + token.text())
                .collect(Collectors.joining())
                .strip();
    }

    private String spell(int index) {
        Token token = tokens.get(index);
        if (token.type() != Token.Type.PARAMETER) {
            // A count that is written out takes no cast.
            boolean cast = (word(index).equals("::") && isCount(index - 1))
                    || (word(index - 1).equals("::") && isCount(index - 2));
            return cast ? "" : token.text();
        }
        Cell value = parameters.get(Integer.parseInt(token.text().substring(1)) - 1);
        if (isCount(index)) {
            return !(value instanceof Cell.Null)
                    ? value.toString()
                    : word(index - 1).equals("OFFSET") ? "0" : word(index - 1).equals("LIMIT") ? "ALL" : "NULL";
        }
        return switch (value) {
            case Cell.Null _ -> "NULL";
            case Cell.Bool(boolean truth) -> truth ? "TRUE" : "FALSE";
            case Cell.Int(BigInteger whole) -> "(" + whole + ")";
            case Cell.Decimal(BigDecimal number) -> "(" + number.toPlainString() + (number.scale() > 0 ? ")" : ".)");
            case Cell.Date(LocalDate day) -> "DATE '" + day + "'";
            case Cell.Text(String text) -> "'" + text.replace("'", "''") + "'";
        };
    }

    private boolean isCount(int index) {
        return COUNTS.contains(word(index - 1)) && tokens.get(index).type() == Token.Type.PARAMETER;
    }
}
