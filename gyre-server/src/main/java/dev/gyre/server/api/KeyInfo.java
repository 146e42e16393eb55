package dev.gyre.server.api;

/** A server key that a server holds. */
public record KeyInfo(String id, long bytes) {}
