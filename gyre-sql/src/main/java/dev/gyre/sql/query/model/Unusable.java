package dev.gyre.sql.query.model;

import dev.gyre.ErrorCode;

/** Why a file gives no model. The message follows the file's name. */
final class Unusable extends RuntimeException {
    final ErrorCode code;

    private Unusable(ErrorCode code, String problem) {
        super(problem);
        this.code = code;
    }

    static Unusable unsupported(String what) {
        return new Unusable(ErrorCode.NOT_SUPPORTED, "has " + what + ", which Gyre cannot compute");
    }

    static Unusable damaged(String problem) {
        return new Unusable(ErrorCode.DAMAGED_FILE, "is not a sound ONNX model: " + problem);
    }

    static void require(boolean sound, String problem) {
        if (!sound) {
            throw damaged(problem);
        }
    }

    static void limit(String what, long count, long most) {
        if (count > most) {
            throw new Unusable(ErrorCode.LIMIT_EXCEEDED, "has more than " + most + " " + what + ", the limit");
        }
    }
}
