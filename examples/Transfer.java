import dev.gyre.*;

/** A confidential transfer: the server takes an amount off a balance if that is enough, and learns neither. */
void main() {
    Program transfer = Program.trace(p -> {
        EncInt balance = p.input("balance", IntType.UINT64);
        EncInt amount = p.input("amount", IntType.UINT64);
        EncBool enough = balance.ge(amount);
        p.output("balance", enough.select(balance.subtract(amount), balance));
        p.output("accepted", enough);
    });

    ClientKey client = ClientKey.generate();
    try (Engine engine = Engine.open(client.serverKey())) {
        Map<String, Ciphertext> out = engine.run(transfer, Map.of(
                "balance", client.encrypt(IntType.UINT64, 100, 20),
                "amount", client.encrypt(IntType.UINT64, 30, 50)));
        long[] left = client.decryptLongs(out.get("balance")); // {70, 20}
        IO.println("balances " + Arrays.toString(left));
        IO.println("accepted " + Arrays.toString(client.decryptBooleans(out.get("accepted"))));
    }

    Map<String, long[]> dry = transfer.simulate(Map.of("balance", new long[] {100}, "amount", new long[] {30}));
    long perRow = transfer.cost(1000).bootstraps() / 1000;
    IO.println("dry run " + Arrays.toString(dry.get("balance")));
    IO.println("bootstraps a row " + perRow);
}
