/**
 * Trained models: reads ONNX files, and writes a model's prediction as an expression on exact integers, which the
 * methods then compute like any other. It touches no key and no ciphertext.
 */
@NullMarked
package dev.gyre.sql.query.model;

import org.jspecify.annotations.NullMarked;
