import java.util.List;
import java.util.Map;
import java.util.Set;

/** A message that holds what JSON lacks. Release 1.2.0 recorded stored.jsonl from this. */
public class Stored implements Ringleader.Complete {
    enum Colour { RED }

    record Ballot(long number, long owner) {}

    record Nothing() {}

    record Offer(Ballot ballot, int hops, List<Ballot> log, Map<Long, Long> votes, Set<Long> seen,
            long[] path, List<Long> ids, Colour colour, char letter, double far, Nothing none) {}

    public void start(Ringleader.Context cx) {
        Ballot ballot = new Ballot(1, cx.id());
        cx.broadcast(new Offer(ballot, 1, List.of(ballot), Map.of(1L, 2L), Set.of(3L),
                new long[] {4, 5}, List.of(6L, 7L), Colour.RED, 'x', 1 / 0.0, new Nothing()));
        cx.setTimer("wait", 3);
    }

    public void receive(Ringleader.Context cx, long from, Object message) {}

    public void timeout(Ringleader.Context cx, String timer) {
        cx.output("leader", 2);
    }

    public static void main(String[] arguments) {
        Ringleader.protocol(Stored::new, "stored", "highest-leader").serve();
    }
}
