package dev.gyre.runtime;

/** A complex number, stored as two doubles with the real part first. */
public record Complex(double re, double im) {}
