import java.math.BigInteger;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Each process makes a state and a message from its id as the seed. After a step it makes them
 * again, and compares. The argument chooses a value that must be refused, or something to share.
 */
public class States implements Ringleader.Complete {
    interface Word {}

    enum Colour implements Word { RED, GREEN { }, BLUE }

    record Pair(Object one, Object other) implements Word {}

    record Parcel(Object contents, Pair ballot) {}

    record Defensive(List<Long> items) {
        Defensive {
            items = new ArrayList<>(items);
        }
    }

    static class Role {
        private int term = 7;
        Object held;
    }

    static class Leader extends Role {
        transient long votes = 1;
        int term;
        Word word;
        Number number;
    }

    @SuppressWarnings("serial")
    static class Log extends ArrayList<Long> {}

    static final Role NOBODY = new Role();
    static final Comparator<Long> BY_LAST_DIGIT = Comparator.comparing(it -> it % 10);
    static String trial;

    Object kept;
    long best;

    static class Maker {
        final Random random;
        final List<Object> made = new ArrayList<>();

        Maker(long seed) {
            random = new Random(seed);
        }

        Object any(int depth) {
            if (!made.isEmpty() && random.nextInt(5) == 0) {
                return made.get(random.nextInt(made.size()));
            }
            if (depth == 0) {
                Object[] leaves = {
                    null, true, 'é', (byte) 1, (short) 2, 3, Long.MIN_VALUE, 0.1f, -0.0, Double.NaN,
                    "Tromsø\n", "null", Colour.GREEN, NOBODY, BigInteger.TEN.pow(30), new Object(),
                    new AtomicLong(4), new StringBuilder("a"), EnumSet.of(Colour.BLUE),
                    new long[] {1, 2}, BitSet.valueOf(new long[] {5}), OptionalLong.of(3),
                };
                return remember(leaves[random.nextInt(leaves.length)]);
            }
            int inner = depth - 1;
            return remember(switch (random.nextInt(19)) {
                case 0 -> fill(remember(new ArrayList<>()), inner);
                case 1 -> fill(new LinkedList<>(), inner);
                case 2 -> new Pair(any(inner), any(inner));
                case 3 -> new Object[] {any(inner), any(inner)};
                case 4 -> leader(inner);
                case 5 -> fill(new LinkedHashMap<>(16, 0.75f, random.nextBoolean()), inner);
                case 6 -> fill(new HashMap<>(1 << random.nextInt(8)), inner);
                case 7 -> fill(new TreeMap<>(Collections.reverseOrder()), inner);
                case 8 -> numbers(new HashSet<>());
                case 9 -> numbers(new LinkedHashSet<>());
                case 10 -> numbers(new TreeSet<>(BY_LAST_DIGIT));
                case 11 -> numbers(new PriorityQueue<>());
                case 12 -> numbers(new ArrayDeque<>());
                case 13 -> List.copyOf(numbers(new ArrayList<>()));
                case 14 -> Collections.unmodifiableList(remember(fill(new ArrayList<>(), inner)));
                case 15 -> Arrays.asList(any(inner), any(inner));
                case 16 -> new EnumMap<>(Map.of(Colour.RED, new Pair(any(inner), 1)));
                case 17 -> new ConcurrentHashMap<>(Map.of(1L, new Pair(any(inner), 1)));
                default -> Optional.ofNullable(any(inner));
            });
        }

        Role leader(int depth) {
            Leader leader = remember(new Leader());
            ((Role) leader).term = random.nextInt(9);
            leader.term = random.nextInt(9);
            leader.votes = random.nextLong();
            leader.word = Colour.values()[random.nextInt(3)];
            leader.number = random.nextBoolean() ? (Number) 1 : (Number) 1.0;
            leader.held = any(depth);
            return leader;
        }

        <T> T remember(T value) {
            made.add(value);
            return value;
        }

        List<Object> fill(List<Object> list, int depth) {
            for (int left = random.nextInt(4); left > 0; left--) {
                list.add(any(depth));
            }
            return list;
        }

        Map<Long, Object> fill(Map<Long, Object> map, int depth) {
            numbers(new ArrayList<>()).forEach(key -> map.put(key, any(depth)));
            return map;
        }

        Collection<Long> numbers(Collection<Long> items) {
            random.longs(random.nextInt(5), 0, 200).forEach(items::add);
            return items;
        }
    }

    /** All that a handler could find out about a value. */
    static String describe(Object value, Map<Object, Integer> seen) {
        if (value == null || value == NOBODY) {
            return value == null ? "nothing" : "nobody";
        }
        String type = value.getClass().getName();
        if (value instanceof Comparable && !(value instanceof StringBuilder)) {
            return type + value;
        } else if (seen.putIfAbsent(value, seen.size()) != null) {
            return "#" + seen.get(value);
        }
        List<Object> parts = new ArrayList<>();
        if (value instanceof Leader it) {
            parts.addAll(Arrays.asList(
                    ((Role) it).term, it.term, it.votes, it.word, it.number, it.held));
        } else if (value instanceof Pair it) {
            parts.addAll(Arrays.asList(it.one, it.other));
        } else if (value instanceof Map<?, ?> map) {
            // This moves the entry in a map that is in the order of access.
            map.keySet().stream().findFirst().ifPresent(map::get);
            map.forEach((key, item) -> parts.addAll(Arrays.asList(key, item)));
        } else if (value instanceof Collection<?> items) {
            parts.addAll(items);
            parts.add(items instanceof SortedSet<?> set && set.comparator() == BY_LAST_DIGIT);
        } else if (value instanceof Object[] items) {
            parts.addAll(Arrays.asList(items));
        } else if (value instanceof Optional<?> optional) {
            parts.add(optional.orElse(null));
        } else if (value.getClass() != Object.class) {
            parts.add(value instanceof long[] items ? Arrays.toString(items) : value.toString());
        }
        return type + parts.stream().map(part -> describe(part, seen)).toList();
    }

    static Object make(long seed) {
        List<Long> numbers = new ArrayList<>(List.of(1L));
        return switch (trial) {
            case "lock" -> new Pair(1, new ReentrantLock());
            case "lambda" -> new Pair(1, (Runnable) () -> {});
            case "subclass" -> new Pair(1, new Log());
            case "view" -> new Pair(1, new HashMap<>().keySet());
            case "constructor" -> {
                Defensive defensive = new Defensive(numbers);
                yield new Pair(defensive, defensive.items);
            }
            case "moved-key" -> {
                Set<Object> set = new HashSet<>(Set.of(numbers));
                numbers.add(2L);
                yield new Pair(1, set);
            }
            default -> new Maker(seed).any(3);
        };
    }

    @Override
    public void start(Ringleader.Context cx) {
        kept = make(cx.id());
        Board.best = Math.max(Board.best, cx.id());
        cx.send(cx.id(), new Parcel(make(cx.id()), new Pair(1, Set.of(Colour.BLUE, Colour.RED))));
    }

    @Override
    public void receive(Ringleader.Context cx, long from, Object message) {
        String expected = describe(make(cx.id()), new IdentityHashMap<>());
        for (Object copy : Arrays.asList(kept, ((Parcel) message).contents)) {
            String found = describe(copy, new IdentityHashMap<>());
            if (!found.equals(expected)) {
                throw new AssertionError(expected + " came back as " + found);
            }
        }
        best = trial.equals("static") ? Board.best : cx.id();
    }

    public static void main(String[] arguments) {
        trial = arguments[0];
        Ringleader.protocol(States::new, "states", "custom")
                .atEnd("all compared",
                        end -> end.processes().values().stream().allMatch(it -> it.best > 0))
                .serve();
    }
}

class Board {
    static long best;
}
