package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.model.Argument;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.model.Prediction;
import dev.gyre.sql.query.syntax.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Binds the call of a trained model. */
final class ModelCall {
    private ModelCall() {}

    static Typed bind(Models models, List<Syntax> written, Invocation call) {
        List<String> names = models.arguments(call.name());
        int wanted = names.size(), given = call.arguments().size();
        if (given != wanted) {
            throw call.at()
                    .error(
                            ErrorCode.UNDEFINED_FUNCTION,
                            call.name() + " takes " + wanted + (wanted == 1 ? " argument" : " arguments") + ", not "
                                    + given + "; give the columns in the order that it was trained on");
        }
        requireOrder(names, written, call);
        List<Argument> arguments = new ArrayList<>();
        for (int i = 0; i < given; i++) {
            Typed value = call.argument(i).type() == SqlType.BOOLEAN ? call.argument(i) : call.number(i);
            if (value.variable() != null) {
                throw call.at()
                        .unsupported(
                                "a quotient of columns as a model's argument",
                                "round it first, as in CAST(a / b AS DECIMAL(38, 6))");
            }
            arguments.add(new Argument(value.expr(), value.constant()));
        }
        Prediction prediction = models.call(call.name(), arguments, call.exprs());
        return prediction.classifies()
                ? new Typed(prediction.value(), prediction.hasText() ? SqlType.TEXT : SqlType.INTEGER)
                : new Typed(prediction.value(), SqlType.DECIMAL, prediction.places(), null);
    }

    /** One column in another's place may be meant, to ask what if. Two are most likely in the wrong order. */
    private static void requireOrder(List<String> names, List<Syntax> written, Invocation call) {
        List<String> misplaced = new ArrayList<>();
        for (int i = 0; i < names.size() && misplaced.size() < 2; i++) {
            if (written.get(i) instanceof Syntax.Name column && !column.name().equalsIgnoreCase(names.get(i))) {
                IntStream.range(0, names.size())
                        .filter(place -> column.name().equalsIgnoreCase(names.get(place)))
                        .limit(1)
                        .forEach(place -> misplaced.add(column.name() + " as argument " + (place + 1)));
            }
        }
        if (misplaced.size() == 2) {
            throw call.at()
                    .error(
                            ErrorCode.INVALID_ARGUMENT,
                            call.name() + " was trained with " + String.join(" and ", misplaced)
                                    + "; give the columns in that order, or add 0 to each that is meant to take another's place");
        }
    }
}
