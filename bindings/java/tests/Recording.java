import java.util.List;

/** A protocol that records, and with the argument "spec" the specification that judges it. */
public class Recording implements Ringleader.Complete {
    record Hello() {}

    record Delivery(long from, List<String> words) {}

    public void start(Ringleader.Context cx) {
        cx.broadcast(new Hello());
    }

    public void receive(Ringleader.Context cx, long from, Object message) {
        cx.record(new Delivery(from, List.of("hello")));
    }

    static boolean nobodyDiesWithNews(Ringleader.Snapshot<?> all) {
        Delivery news = new Delivery(2, List.of("hello"));
        return all.isUp(1) || !all.records(1, Delivery.class).contains(news);
    }

    public static void main(String[] arguments) {
        if (arguments.length == 0) {
            Ringleader.protocol(Recording::new, "recording", "custom").serve();
        } else {
            Ringleader.spec("news", "custom", "complete")
                    .always("nobody dies with news", Recording::nobodyDiesWithNews)
                    .sometimes("3 has news", all -> !all.records(3, Delivery.class).isEmpty())
                    .serve();
        }
    }
}
