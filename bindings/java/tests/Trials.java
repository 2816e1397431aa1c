import java.util.*;

/** The protocols that test_java.py runs. The argument chooses one. */
public class Trials {
    sealed interface Word permits Ask, Grant, Release {}

    record Ask() implements Word {}

    record Grant() implements Word {}

    record Release() implements Word {}

    record Parcel(List<Object> items) {}

    /** The built-in central lock. */
    static class Central implements Ringleader.Complete {
        Queue<Long> queue = new ArrayDeque<>();

        @Override
        public void start(Ringleader.Context cx) {
            if (cx.id() != Collections.max(cx.members())) {
                cx.client().start();
            }
        }

        @Override
        public void receive(Ringleader.Context cx, long from, Object message) {
            if (message instanceof Ask) {
                queue.add(from);
                if (queue.size() == 1 || cx.isEnabled("generous")) {
                    cx.send(from, new Grant());
                }
            } else if (message instanceof Grant) {
                cx.client().enter();
            } else if (queue.remove(from) && !queue.isEmpty()) {
                cx.send(queue.peek(), new Grant());
            }
        }

        @Override
        public void timeout(Ringleader.Context cx, String timer) {
            if (timer.equals("request")) {
                cx.client().request();
            } else {
                cx.client().exit();
            }
            cx.send(Collections.max(cx.members()), cx.client().isWaiting() ? new Ask() : new Release());
        }
    }

    /** Keeps values of many kinds over a step and a crash, and says whether they came back. */
    static class Keeper implements Ringleader.Graph {
        int lives;
        Word word = new Grant();
        Set<Long> sorted = new TreeSet<>(List.of(10L, 9L));
        Queue<Integer> heap = new PriorityQueue<>(List.of(3, 1, 2));
        Map<Word, Set<String>> table = new HashMap<>(Map.of(new Ask(), Set.of("b", "a")));
        Map<String, Integer> ordered = new LinkedHashMap<>();
        double far = Double.POSITIVE_INFINITY;
        long[] large = {Long.MAX_VALUE};
        String emptied = "full";
        boolean isIntact;

        static List<Object> items() {
            return List.of(1, 2L, "Tromsø", Ringleader.Port.LEFT, new Ask(), Set.of(4), Map.of(5, 6));
        }

        @Override
        public void start(Ringleader.Context cx) {
            System.out.println("life " + ++lives);
            ordered.put("z", 1);
            ordered.put("a", 2);
            emptied = null;
            cx.broadcast(new Parcel(items()));
        }

        @Override
        public void receive(Ringleader.Context cx, long from, Object message) {
            isIntact = message.equals(new Parcel(items()))
                    && word.equals(new Grant())
                    && sorted instanceof TreeSet && sorted.toString().equals("[9, 10]")
                    && heap instanceof PriorityQueue && heap.peek() == 1
                    && table.equals(new Keeper().table)
                    && ordered.toString().equals("{z=1, a=2}")
                    && Double.isInfinite(far) && large[0] == Long.MAX_VALUE && emptied == null
                    && cx.weight(from) == 2.5 && cx.draw(4, 4) == 4;
            if (cx.option("divisor", 1) == 0) {
                lives /= (int) cx.option("divisor", 1);
            }
        }

        @Override
        public Map<String, ?> show() {
            throw new IllegalStateException("too shy");
        }

        @Override
        public Keeper stable() {
            return this;
        }
    }

    /** HS that loses the replies of its second phase. */
    static class Careless extends MyHs {
        @Override
        public void receive(Ringleader.Context cx, Ringleader.Port from, Object message) {
            if (!(message instanceof Reply reply && reply.phase() == 1)) {
                super.receive(cx, from, message);
            }
        }
    }

    /** It inherits a stable that returns its base, and must recover as itself. */
    static class Heir extends Elder {
        @Override
        public void start(Ringleader.Context cx) {
            cx.output("leader", ++lives == 2 && cx.isInitiator() ? cx.id() : 0);
        }
    }

    static class Elder implements Ringleader.Complete {
        int lives;

        @Override
        public void start(Ringleader.Context cx) {}

        @Override
        public void receive(Ringleader.Context cx, long from, Object message) {}

        @Override
        public Elder stable() {
            Elder kept = new Elder();
            kept.lives = lives;
            return kept;
        }
    }

    record Done(Ringleader.Request request, Object result) {}

    /** A store whose only copy is at 1, and whose process 3 refuses everything. */
    static class Store implements Ringleader.Complete {
        Map<Long, Long> values = new TreeMap<>();

        @Override
        public void start(Ringleader.Context cx) {}

        @Override
        public void request(Ringleader.Context cx, Ringleader.Request request) {
            if (cx.id() == 3) {
                cx.refuse(request);
            } else {
                cx.send(1, request);
            }
        }

        @Override
        public void receive(Ringleader.Context cx, long from, Object message) {
            if (message instanceof Ringleader.Request request) {
                cx.send(from, new Done(request, request.apply(values)));
            } else if (message instanceof Done done) {
                cx.respond(done.request(), done.result());
            }
        }
    }

    public static void main(String[] arguments) {
        switch (arguments[0]) {
            case "central" -> Ringleader.protocol(Central::new, "central", "mutual-exclusion")
                    .feature("servers", 1)
                    .switchOption("generous", "Grant every request")
                    .serve();
            case "store" -> Ringleader.protocol(Store::new, "store", "linearizable")
                    .operations("read", "write", "cas")
                    .serve();
            case "heir" -> Ringleader.protocol(Heir::new, "heir", "any-leader").serve();
            case "careless" -> Ringleader.protocol(Careless::new, "hs", "highest-leader").serve();
            default -> Ringleader.protocol(Keeper::new, "keeper", "custom")
                    .feature("knows-weights")
                    .numberOption("divisor", 0, 9, "Divide by this")
                    .validate(ids -> ids.size() == 2 ? null : "it takes two")
                    .always("one link", it -> it.links().equals(List.of(new Ringleader.Link(1, 2, 2.5))))
                    .atEnd("intact", end -> end.processes().values().stream().allMatch(it -> it.isIntact))
                    .results(end -> Map.of("lives", end.processes().get(2L).lives))
                    .serve();
        }
    }
}
