import dev.gyre.*;

/**
 * A sealed-bid auction. The highest bid wins, the earliest of equal ones, and pays the second highest or the reserve.
 * The server sees no bid, and the result shows neither the winning bid nor who else bid what.
 */
void main() {
    Program auction = Program.trace(p -> {
        EncInt bids = p.input("bids", IntType.UINT16);
        EncInt reserve = p.single("reserve", IntType.UINT16);
        EncInt winner = bids.argmax(IntType.UINT8);
        EncInt second = p.rowIndex(IntType.UINT8).eq(winner).select(0, bids).max();
        EncBool sold = bids.ge(reserve).any();
        p.output("sold", sold);
        p.output("winner", sold.select(winner, 0));
        p.output("price", sold.select(second.max(reserve), 0));
    });

    ClientKey seller = ClientKey.generate();
    try (Engine engine = Engine.open(seller.serverKey())) {
        Map<String, Ciphertext> out = engine.run(auction, Map.of(
                "bids", seller.encrypt(IntType.UINT16, 1200, 4500, 3100, 800),
                "reserve", seller.encrypt(IntType.UINT16, 2000)));
        IO.println("sold: " + seller.decryptBooleans(out.get("sold"))[0]
                + ", to bidder " + seller.decryptLongs(out.get("winner"))[0]
                + ", for " + seller.decryptLongs(out.get("price"))[0]);
    }
}
