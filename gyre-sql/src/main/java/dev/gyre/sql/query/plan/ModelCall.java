package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.model.Argument;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.model.Prediction;
import java.util.ArrayList;
import java.util.List;

/** Binds the call of a trained model. */
final class ModelCall {
    private ModelCall() {}

    static Typed bind(Models models, Invocation call) {
        int wanted = models.arguments(call.name()), given = call.arguments().size();
        if (given != wanted) {
            throw call.at()
                    .error(
                            ErrorCode.UNDEFINED_FUNCTION,
                            call.name() + " takes " + wanted + (wanted == 1 ? " argument" : " arguments") + ", not "
                                    + given + "; give the columns in the order that it was trained on");
        }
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
}
