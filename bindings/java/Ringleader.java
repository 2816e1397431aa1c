import com.google.gson.ExclusionStrategy;
import com.google.gson.FieldAttributes;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Makes a class a protocol for {@code ringleader --exec}. It needs Java 17 and Gson 2.10.
 *
 * <p>The class implements {@link Ring}, {@link Complete} or {@link Graph}, and its fields are the
 * state of one process. Its {@code main} is {@code Ringleader.protocol(MyHs::new, "my-hs",
 * "highest-leader").serve()}. docs/java.md in ringleader's repository has an example.
 */
public final class Ringleader<P extends Ringleader.Protocol> {
    /** One process of an algorithm, as a state machine. */
    public sealed interface Protocol permits Ring, ById {
        /** The process wakes up by itself: at the beginning, and again after it recovers. */
        void start(Context cx);

        /** A timer runs out. */
        default void timeout(Context cx, String timer) {
            throw new IllegalStateException("a timer ran out, and there is no timeout handler");
        }

        /** The state in which it starts again after a crash, or null if nothing survives. */
        default Protocol stable() {
            return null;
        }

        /** The state as a few named values, for the pictures. */
        default Map<String, ?> show() {
            return Map.of();
        }
    }

    /** A process that has a left and a right port, and knows nothing else of the network. */
    public non-sealed interface Ring extends Protocol {
        /** A message arrives. */
        void receive(Context cx, Port from, Object message);

        /** With the feature "wakeable", a message reaches a process that has not started. */
        default void wake(Context cx, Port from, Object message) {
            start(cx);
            receive(cx, from, message);
        }
    }

    /** A process that sends to ids. */
    public sealed interface ById extends Protocol permits Complete, Graph {
        /** A message arrives. */
        void receive(Context cx, long from, Object message);

        /** With the feature "wakeable", a message reaches a process that has not started. */
        default void wake(Context cx, long from, Object message) {
            start(cx);
            receive(cx, from, message);
        }
    }

    /** A process that knows all the members, and can send to any. */
    public non-sealed interface Complete extends ById {}

    /** A process that knows its neighbours, and sends only to them. */
    public non-sealed interface Graph extends ById {}

    /** One of a ring process's two links. What is sent to the right arrives from the left. */
    public enum Port {
        LEFT,
        RIGHT;

        /** The port on which to pass a message along. */
        public Port opposite() {
            return this == LEFT ? RIGHT : LEFT;
        }
    }

    /** Two linked processes, and the weight of their link. */
    public record Link(long one, long other, double weight) {}

    /** The run for which a cost is wanted. An unknown order is null, and an unknown number NaN. */
    public record Case(double n, double links, String order, boolean isWinnerCrashed,
            double diameter, double treeDiameter) {}

    /** A formula as it is printed, and its value, which is NaN if it has none. */
    public record Cost(String formula, double messages) {}

    private final Supplier<P> constructor;
    private final Class<?> type;
    private final Values values;
    private final JsonObject hello;
    private final Map<String, Predicate<Snapshot<P>>> invariants = new HashMap<>();
    private final Set<String> options = new HashSet<>();
    private Function<Snapshot<P>, Map<String, ?>> results = end -> Map.of();
    private Function<List<Long>, String> validate = ids -> null;
    private Function<Case, Cost> cost;
    private final BufferedReader input = new BufferedReader(
            new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private final PrintStream output = new PrintStream(
            new FileOutputStream(FileDescriptor.out), false, StandardCharsets.UTF_8);

    private Ringleader(Supplier<P> constructor, String name, String goal) {
        // From now on, printing goes to standard error and leaves the wire alone.
        System.setOut(System.err);
        System.setIn(InputStream.nullInputStream());
        P example = constructor.get();
        this.constructor = constructor;
        type = example.getClass();
        values = new Values(type.getClassLoader());
        hello = object("ringleader", 1, "name", name, "goal", goal);
        hello.addProperty("topology",
                example instanceof Ring ? "ring" : example instanceof Graph ? "graph" : "complete");
        for (String list : List.of("features", "options", "invariants", "handles")) {
            hello.add(list, new JsonArray());
        }
        declare("handles", "wake").declare("handles", "crash");
        if (!hasTimeoutHandler()) {
            feature("no-timeouts");
        }
    }

    private boolean hasTimeoutHandler() {
        return Arrays.stream(type.getMethods()).anyMatch(
                it -> it.getName().equals("timeout") && it.getDeclaringClass() != Protocol.class);
    }

    /** Begins to describe a protocol. The goal is a name such as "highest-leader". */
    public static <P extends Protocol> Ringleader<P> protocol(
            Supplier<P> constructor, String name, String goal) {
        return new Ringleader<>(constructor, name, goal);
    }

    /** Declares a feature, such as "knows-size". */
    public Ringleader<P> feature(String name) {
        return declare("features", name);
    }

    /** Declares a feature that takes a number, such as "servers". */
    public Ringleader<P> feature(String name, long number) {
        return declare("features", object(name, number));
    }

    /** Declares a feature that names an option, such as "servers-from". */
    public Ringleader<P> feature(String name, String option) {
        return declare("features", object(name, option));
    }

    /** Declares an option that is off unless its flag is given. */
    public Ringleader<P> switchOption(String name, String help) {
        options.add(name);
        return declare("options", object("name", name, "help", help, "switch", true));
    }

    /** Declares an option that takes a number within this range. */
    public Ringleader<P> numberOption(String name, long least, long most, String help) {
        options.add(name);
        return declare("options", object("name", name, "help", help, "least", least, "most", most));
    }

    /** Declares an option that is a length of time. The default length of a run grows with it. */
    public Ringleader<P> lengthOption(String name, long byDefault, String help) {
        options.add(name);
        return declare(
                "options", object("name", name, "help", help, "least", 1, "length", byDefault));
    }

    /** A claim that must hold at every moment. */
    public Ringleader<P> always(String name, Predicate<Snapshot<P>> holds) {
        invariants.put(name, holds);
        return declare("invariants", object("name", name));
    }

    /** A claim that must hold at the end of a run. */
    public Ringleader<P> atEnd(String name, Predicate<Snapshot<P>> holds) {
        invariants.put(name, holds);
        return declare("invariants", object("name", name, "at_end", true));
    }

    /** A few named values that sum up a run, for its report. */
    public Ringleader<P> results(Function<Snapshot<P>, Map<String, ?>> results) {
        this.results = results;
        return declare("handles", "results");
    }

    /** Refuses ids that the protocol cannot work with. It returns the reason, or else null. */
    public Ringleader<P> validate(Function<List<Long>, String> validate) {
        this.validate = validate;
        return declare("handles", "validate");
    }

    /** The textbook's count of messages, which is printed beside the measured one. */
    public Ringleader<P> cost(Function<Case, Cost> cost) {
        this.cost = cost;
        return declare("handles", "cost");
    }

    /** A sentence that is printed beside a failure. */
    public Ringleader<P> assumes(String sentence) {
        hello.addProperty("assumes", sentence);
        return this;
    }

    /** Answers ringleader's requests, and returns when there are no more. */
    public void serve() {
        write(hello);
        for (JsonObject request = read(); request != null; request = read()) {
            try {
                write(reply(request));
            } catch (RuntimeException | AssertionError | StackOverflowError error) {
                write(object("error", describe(error)));
            }
        }
    }

    private Ringleader<P> declare(String list, Object item) {
        hello.getAsJsonArray(list).add(json(item));
        return this;
    }

    private JsonObject reply(JsonObject request) {
        return switch (request.get("event").getAsString()) {
            case "crash" -> object("state", values.state(process(request).stable()));
            case "invariant" -> object("holds",
                    invariants.get(request.get("name").getAsString()).test(snapshot(request)));
            case "results" -> object("results", texts(results.apply(snapshot(request))));
            case "validate" -> object(
                    "valid", true, "error", validate.apply(ids(request.get("members"))));
            case "cost" -> textbook(request);
            default -> step(request);
        };
    }

    private JsonObject textbook(JsonObject request) {
        Function<String, Double> number = name ->
                request.get(name).isJsonNull() ? Double.NaN : request.get(name).getAsDouble();
        JsonElement order = request.get("order");
        Cost expected = cost.apply(new Case(number.apply("n"), number.apply("links"),
                order.isJsonNull() ? null : order.getAsString(),
                request.get("is_winner_crashed").getAsBoolean(),
                number.apply("diameter"), number.apply("tree_diameter")));
        Double messages = Double.isFinite(expected.messages()) ? expected.messages() : null;
        return object("formula", expected.formula(), "messages", messages);
    }

    private JsonObject step(JsonObject request) {
        P process = process(request);
        Context cx = new Context(this, request);
        switch (request.get("event").getAsString()) {
            case "start" -> process.start(cx);
            case "timeout" -> process.timeout(cx, request.get("timer").getAsString());
            default -> deliver(process, cx, request);
        }
        JsonObject shown = request.has("watched") ? shown(process) : null;
        return object("state", values.state(process), "effects", cx.effects, "show", shown);
    }

    /** Only a run that is watched asks for these, so a failure here must not end it. */
    private JsonObject shown(P process) {
        try {
            return texts(process.show());
        } catch (RuntimeException | AssertionError | StackOverflowError error) {
            return object("panicked", describe(error));
        }
    }

    private void deliver(P process, Context cx, JsonObject request) {
        Object message = values.unpack(request.get("message"));
        JsonElement from = request.get("from");
        boolean wakes = request.get("event").getAsString().equals("wake");
        if (process instanceof Ring ring) {
            Port port = from.getAsString().equals("left") ? Port.LEFT : Port.RIGHT;
            if (wakes) {
                ring.wake(cx, port, message);
            } else {
                ring.receive(cx, port, message);
            }
        } else if (wakes) {
            ((ById) process).wake(cx, from.getAsLong(), message);
        } else {
            ((ById) process).receive(cx, from.getAsLong(), message);
        }
    }

    @SuppressWarnings("unchecked") // The type is that of what the constructor makes.
    private P process(JsonObject holder) {
        JsonElement state = holder.get("state");
        return state.isJsonNull() ? constructor.get() : (P) values.gson.fromJson(state, type);
    }

    private Snapshot<P> snapshot(JsonObject request) {
        Snapshot<P> snapshot = new Snapshot<>(this, request);
        for (JsonElement element : request.getAsJsonArray("processes")) {
            JsonObject one = element.getAsJsonObject();
            long id = one.get("id").getAsLong();
            snapshot.processes.put(id, process(one));
            if (one.has("client")) {
                snapshot.clients.put(id, one.getAsJsonObject("client").get("is").getAsString());
            }
        }
        return snapshot;
    }

    /** The exception, and the innermost line that is the user's own. */
    private static String describe(Throwable error) {
        for (StackTraceElement frame : error.getStackTrace()) {
            boolean isLibrary = frame.getModuleName() != null
                    || frame.getClassName().startsWith("com.google.gson.")
                    || "Ringleader.java".equals(frame.getFileName());
            if (!isLibrary && !frame.getMethodName().equals("main")) {
                return error + ", at " + frame.getFileName() + ":" + frame.getLineNumber();
            }
        }
        return error.toString();
    }

    private JsonObject read() {
        try {
            String line = input.readLine();
            return line == null ? null : JsonParser.parseString(line).getAsJsonObject();
        } catch (IOException interrupted) {
            // ringleader has gone, and there is nothing to add to that.
            return null;
        }
    }

    private void write(JsonObject line) {
        output.print(line + "\n");
        output.flush();
    }

    /** An object, from names and values in turn. */
    private static JsonObject object(Object... fields) {
        JsonObject object = new JsonObject();
        for (int at = 0; at < fields.length; at += 2) {
            object.add((String) fields[at], json(fields[at + 1]));
        }
        return object;
    }

    private static JsonElement json(Object value) {
        return value == null ? JsonNull.INSTANCE
                : value instanceof JsonElement element ? element
                : value instanceof Number number ? new JsonPrimitive(number)
                : value instanceof Boolean truth ? new JsonPrimitive(truth)
                : new JsonPrimitive(value.toString());
    }

    /** In the order of their names, unless the map has one of its own. */
    private static JsonObject texts(Map<String, ?> named) {
        List<String> names = new ArrayList<>(named.keySet());
        if (!(named instanceof LinkedHashMap)) {
            names.sort(null);
        }
        JsonObject texts = new JsonObject();
        names.forEach(name -> texts.addProperty(name, String.valueOf(named.get(name))));
        return texts;
    }

    private static List<Long> ids(JsonElement array) {
        return array.getAsJsonArray().asList().stream().map(JsonElement::getAsLong).toList();
    }

    /** What handlers and invariants share: the options. */
    public abstract static sealed class Request permits Context, Snapshot {
        final Ringleader<?> host;
        final JsonObject request;

        Request(Ringleader<?> host, JsonObject request) {
            this.host = host;
            this.request = request;
        }

        /** Whether this switch is on. */
        public boolean isEnabled(String name) {
            return given(name) != null;
        }

        /** The number that this option was given, or else the default. */
        public long option(String name, long byDefault) {
            return given(name) == null ? byDefault : given(name).getAsLong();
        }

        private JsonElement given(String name) {
            if (!host.options.contains(name)) {
                throw new IllegalArgumentException("declare the option " + name + " to ask for it");
            }
            return request.has("options") ? request.getAsJsonObject("options").get(name) : null;
        }

        JsonElement ask(String question, Object... details) {
            JsonObject line = object(details);
            line.addProperty("ask", question);
            host.write(line);
            return host.read().get("answer");
        }
    }

    /** The whole system at one moment, as an invariant or the results see it. */
    public static final class Snapshot<P> extends Request {
        private final Map<Long, P> processes = new LinkedHashMap<>();
        private final Map<Long, String> clients = new LinkedHashMap<>();

        private Snapshot(Ringleader<?> host, JsonObject request) {
            super(host, request);
        }

        /** By id, the processes that are up and have taken a step. */
        public Map<Long, P> processes() {
            return processes;
        }

        /** In a lock, by id: "outside", "waiting", "inside" or "done". */
        public Map<Long, String> clients() {
            return clients;
        }

        /** Every id in the order listed, those of crashed processes included. */
        public List<Long> members() {
            return ids(request.get("members"));
        }

        /** Each pair of linked processes once. */
        public List<Link> links() {
            return ask("links").getAsJsonArray().asList().stream()
                    .map(JsonElement::getAsJsonArray)
                    .map(it -> new Link(
                            it.get(0).getAsLong(), it.get(1).getAsLong(), it.get(2).getAsDouble()))
                    .toList();
        }
    }

    /** A handler's only way to act. Its effects happen, in order, once the handler has returned. */
    public static final class Context extends Request {
        private final JsonArray effects = new JsonArray();
        private final Client client;

        private Context(Ringleader<?> host, JsonObject request) {
            super(host, request);
            client = request.has("client") ? new Client(this) : null;
        }

        /** This process's id. */
        public long id() {
            return request.get("id").getAsLong();
        }

        /** Sends a message on a ring. It is a record, whose name gives its kind. */
        public void send(Port to, Object message) {
            effect("send", to == Port.LEFT ? "left" : "right", "message", host.values.message(message));
        }

        /** Sends a message to an id. */
        public void send(long to, Object message) {
            effect("send", to, "message", host.values.message(message));
        }

        /** Sends a message to every other member or, on a graph, to every neighbour. */
        public void broadcast(Object message) {
            effect("broadcast", host.values.message(message));
        }

        /** Has the timeout handler called in this many rounds. A running timer starts again. */
        public void setTimer(String timer, long rounds) {
            effect("set", timer, "rounds", rounds);
        }

        /** Stops a timer, if it is running. */
        public void cancelTimer(String timer) {
            effect("cancel", timer);
        }

        /** Tells the judge something, such as "resign". */
        public void output(String name) {
            effect("output", name);
        }

        /** Tells the judge something with a number, as in {@code output("leader", 7)}. */
        public void output(String name, long value) {
            effect("output", object(name, value));
        }

        /** Says what the handler decided, for logs, stories and pictures. */
        public void note(Object text) {
            effect("note", String.valueOf(text));
        }

        /** Tells the pictures something, such as "swallowed". */
        public void mark(String name) {
            effect("mark", name);
        }

        /** Tells the pictures something about an id, as in {@code mark("parent", 3)}. */
        public void mark(String name, long id) {
            effect("mark", object(name, id));
        }

        /** Tells the pictures that an id can no longer win, and which one beat it. */
        public void markBeaten(long id, long by) {
            effect("mark", object("beaten", object("id", id, "by", by)));
        }

        /** Makes a random choice, with both ends included. A check tries every number. */
        public long draw(long least, long most) {
            if (least < 0 || least > most) {
                throw new IllegalArgumentException(
                        "nothing can be drawn from " + least + " to " + most);
            }
            return ask("draw", "least", least, "most", most).getAsLong();
        }

        /** An id's standing in an election, for the feature "ranked": the higher rank wins. */
        public long rank(long id) {
            return request.has("wins") ? -id : id;
        }

        /** How many rounds to wait for an answer: the run's timeout. */
        public long timeoutRounds() {
            return ask("timeout").getAsLong();
        }

        /** The time on this process's own clock. It needs the feature "reads-clock". */
        public long now() {
            return ask("now").getAsLong();
        }

        /** How many processes there are. It needs the feature "knows-size". */
        public int size() {
            return ask("size").getAsInt();
        }

        /** The most hops between two processes. It needs the feature "knows-diameter". */
        public long diameter() {
            return ask("diameter").getAsLong();
        }

        /** Every id in the order listed, for a {@link Complete} protocol. */
        public List<Long> members() {
            return ids(ask("members"));
        }

        /** The ids that this process is linked to on a graph, in ascending order. */
        public List<Long> neighbours() {
            return ids(ask("neighbours"));
        }

        /** The weight of the link to a neighbour. It needs the feature "knows-weights". */
        public double weight(long neighbour) {
            return ask("weight", "to", neighbour).getAsDouble();
        }

        /** Its parent in a spanning tree, which the root lacks. It needs "knows-tree". */
        public OptionalLong parent() {
            JsonElement parent = ask("parent");
            return parent.isJsonNull() ? OptionalLong.empty() : OptionalLong.of(parent.getAsLong());
        }

        /** In a lock, the application that wants to enter. */
        public Client client() {
            if (client == null) {
                throw new IllegalStateException("only a lock has a client");
            }
            return client;
        }

        private void effect(Object... fields) {
            effects.add(object(fields));
        }
    }

    /** The application that uses a lock. Its timers are called "request" and "exit". */
    public static final class Client {
        private final Context cx;
        private String place;
        private final boolean isLastVisit;

        private Client(Context cx) {
            JsonObject status = cx.request.getAsJsonObject("client");
            this.cx = cx;
            place = status.get("is").getAsString();
            isLastVisit = status.get("visits_left").getAsLong() == 1;
        }

        /** Call this from the start handler. The timer "request" runs out in the same round. */
        public void start() {
            cx.effect("client", "start");
        }

        /** Begins to wait for the critical section. */
        public void request() {
            move("request", "outside", "waiting");
        }

        /** Enters the critical section. The timer "exit" runs out when the work is done. */
        public void enter() {
            move("enter", "waiting", "inside");
        }

        /** Leaves the critical section. The timer "request" follows if there are visits left. */
        public void exit() {
            move("exit", "inside", isLastVisit ? "done" : "outside");
        }

        /** Whether it has asked and not yet entered. */
        public boolean isWaiting() {
            return place.equals("waiting");
        }

        /** Whether it is in the critical section. */
        public boolean isInside() {
            return place.equals("inside");
        }

        /** Whether it has made all its visits. */
        public boolean isDone() {
            return place.equals("done");
        }

        /** True at the first process listed, unless that has crashed and recovered. */
        public boolean startsWithToken() {
            return cx.ask("starts-with-token").getAsBoolean();
        }

        private void move(String action, String origin, String destination) {
            // ringleader would refuse it too, but could not show the line.
            if (!place.equals(origin)) {
                throw new IllegalStateException(
                        "the client cannot " + action + " while it is " + place);
            }
            place = destination;
            cx.effect("client", action);
        }
    }

    /**
     * Java values as JSON, so that each comes back as it went and equal ones give equal text. Gson
     * alone would forget which class stood behind an interface, and write a set in any order.
     */
    private static final class Values implements TypeAdapterFactory, ExclusionStrategy {
        /** These stand in for HashSet and HashMap, whose order can differ from run to run. */
        @SuppressWarnings("serial")
        private static final class AnySet extends LinkedHashSet<Object> {}

        @SuppressWarnings("serial")
        private static final class AnyMap extends LinkedHashMap<Object, Object> {}

        private static final Comparator<JsonElement> NUMBERS_THEN_TEXTS = Comparator
                .comparing((JsonElement it) -> it instanceof JsonPrimitive one && one.isNumber()
                        ? one.getAsDouble() : Double.POSITIVE_INFINITY)
                .thenComparing(JsonElement::toString);

        private final ClassLoader loader;
        private final Gson gson;

        Values(ClassLoader loader) {
            this.loader = loader;
            JsonSerializer<Number> infinitiesAsText = (number, type, context) ->
                    json(Double.isFinite(number.doubleValue()) ? number : number.toString());
            GsonBuilder builder = new GsonBuilder().serializeNulls();
            for (Type type : List.of(double.class, Double.class, float.class, Float.class)) {
                builder.registerTypeAdapter(type, infinitiesAsText);
            }
            gson = builder.registerTypeAdapterFactory(this).setExclusionStrategies(this).create();
        }

        JsonElement state(Protocol process) {
            return gson.toJsonTree(process);
        }

        JsonObject message(Object message) {
            JsonObject packed = pack(message).getAsJsonObject();
            if (packed.has("$value")) {
                throw new IllegalArgumentException("a message is a record, and not " + message);
            }
            if (!packed.has("kind")) {
                String name = message.getClass().getSimpleName();
                packed.addProperty("kind",
                        name.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "-").toLowerCase(Locale.ROOT));
            }
            return packed;
        }

        /** With its class, for where the declared type does not tell. */
        private JsonElement pack(Object value) {
            if (value == null) {
                return JsonNull.INSTANCE;
            }
            boolean isContainer = value instanceof Collection || value instanceof Map;
            Class<?> type = value instanceof Enum<?> constant ? constant.getDeclaringClass()
                    : value instanceof Map ? Map.class
                    : isContainer ? Collection.class : value.getClass();
            if (type.isAnonymousClass() || type.isSynthetic()) {
                throw new IllegalArgumentException("a state cannot hold a lambda or its like");
            }
            JsonElement tree = gson.toJsonTree(value, type);
            JsonObject packed = !isContainer && tree instanceof JsonObject fields
                    ? fields : object("$value", tree);
            packed.addProperty("$class", type.getName());
            return packed;
        }

        Object unpack(JsonElement packed) {
            if (!(packed instanceof JsonObject fields)) {
                return null;
            }
            Class<?> type = load(fields.get("$class").getAsString());
            return gson.fromJson(fields.has("$value") ? fields.get("$value") : fields, type);
        }

        @Override
        public <T> TypeAdapter<T> create(Gson unused, TypeToken<T> token) {
            Class<?> raw = token.getRawType();
            if (raw == EnumSet.class || raw == EnumMap.class || raw.isEnum() || raw.isArray()) {
                return null;
            }
            if (Collection.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
                Type[] parts = token.getType() instanceof ParameterizedType generic
                        ? generic.getActualTypeArguments() : new Type[] {Object.class};
                Type key = parts[0];
                Type value = parts[parts.length - 1];
                return adapter(it -> packAll(it, key, value), it -> unpackAll(it, key, value));
            }
            boolean isAbstract = Modifier.isAbstract(raw.getModifiers()) && !raw.isPrimitive();
            return isAbstract ? adapter(this::pack, this::unpack) : null;
        }

        /** A list is an array. Any other container is an object from its class to its items. */
        private JsonElement packAll(Object container, Type key, Type value) {
            if (container instanceof SortedSet<?> set && set.comparator() != null
                    || container instanceof SortedMap<?, ?> map && map.comparator() != null
                    || container instanceof PriorityQueue<?> heap && heap.comparator() != null) {
                throw new IllegalArgumentException(
                        "a state cannot hold a comparator; make the elements Comparable");
            }
            JsonArray items = new JsonArray();
            if (container instanceof Map<?, ?> map) {
                map.forEach((k, v) -> items.add(object("key", item(k, key), "value", item(v, value))));
            } else {
                ((Collection<?>) container).forEach(it -> items.add(item(it, key)));
            }
            Class<?> type = container.getClass();
            if (!Modifier.isPublic(type.getModifiers()) || type == EnumMap.class) {
                type = container instanceof Map ? HashMap.class
                        : container instanceof Set ? HashSet.class : ArrayList.class;
            }
            boolean hasOrder = List.class.isAssignableFrom(type) || container instanceof Deque
                    || type == LinkedHashSet.class || type == LinkedHashMap.class;
            if (!hasOrder) {
                items.asList().sort(Comparator.comparing(
                        it -> container instanceof Map ? it.getAsJsonObject().get("key") : it,
                        NUMBERS_THEN_TEXTS));
            }
            return type == ArrayList.class ? items : object(type.getName(), items);
        }

        @SuppressWarnings("unchecked") // The container is new, so it may be given any item.
        private Object unpackAll(JsonElement packed, Type key, Type value) {
            Map.Entry<String, JsonElement> only = packed instanceof JsonObject named
                    ? named.entrySet().iterator().next() : Map.entry("java.util.ArrayList", packed);
            Object container = switch (only.getKey()) {
                case "java.util.HashSet" -> new AnySet();
                case "java.util.HashMap" -> new AnyMap();
                default -> make(load(only.getKey()));
            };
            for (JsonElement item : only.getValue().getAsJsonArray()) {
                if (container instanceof Map) {
                    JsonObject pair = item.getAsJsonObject();
                    ((Map<Object, Object>) container)
                            .put(fromItem(pair.get("key"), key), fromItem(pair.get("value"), value));
                } else {
                    ((Collection<Object>) container).add(fromItem(item, key));
                }
            }
            return container;
        }

        private JsonElement item(Object item, Type type) {
            return isVague(type) ? pack(item) : gson.toJsonTree(item, type);
        }

        private Object fromItem(JsonElement item, Type type) {
            return isVague(type) ? unpack(item) : gson.fromJson(item, type);
        }

        private static boolean isVague(Type type) {
            return TypeToken.get(type).getRawType() == Object.class;
        }

        /** Gson lets nobody else handle the type Object, and would bring a map back for a record. */
        @Override
        public boolean shouldSkipField(FieldAttributes field) {
            if (field.getDeclaredClass() == Object.class) {
                throw new IllegalArgumentException("the field " + field.getName()
                        + " needs a more exact type than Object, such as an interface of your own");
            }
            return false;
        }

        @Override
        public boolean shouldSkipClass(Class<?> type) {
            return false;
        }

        private Class<?> load(String name) {
            try {
                return Class.forName(name, true, loader);
            } catch (ClassNotFoundException error) {
                throw new IllegalStateException(error);
            }
        }

        private static Object make(Class<?> type) {
            try {
                return type.getConstructor().newInstance();
            } catch (ReflectiveOperationException error) {
                throw new IllegalArgumentException("a state cannot hold a " + type.getName(), error);
            }
        }

        private <T> TypeAdapter<T> adapter(
                Function<Object, JsonElement> pack, Function<JsonElement, Object> unpack) {
            return new TypeAdapter<T>() {
                @Override
                public void write(JsonWriter out, T value) {
                    gson.toJson(pack.apply(value), out);
                }

                @Override
                @SuppressWarnings("unchecked") // It was a T when it was packed.
                public T read(JsonReader in) {
                    return (T) unpack.apply(JsonParser.parseReader(in));
                }
            }.nullSafe();
        }
    }
}
