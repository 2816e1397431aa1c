import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.ToNumberPolicy;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.PrintStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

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

        /** A client hands an operation to a store, which should respond or refuse, now or later. */
        default void request(Context cx, Request request) {
            throw new IllegalStateException("a client has called, and there is no request handler");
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

    /**
     * What a client asks of a store: "read", "write" or "cas". It may be kept, and sent in messages.
     * A write or a compare-and-swap stores the value, the latter only if it finds the expected one.
     */
    public record Request(long id, long client, String op, long key, Long value, Long expected) {
        /** Does it to one copy of the store, as a single machine would, and returns its result. */
        public Object apply(Map<Long, Long> values) {
            if (value == null) {
                return values.get(key);
            } else if (expected != null) {
                return values.replace(key, expected, value);
            }
            values.put(key, value);
            return null;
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
    private Values values;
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
        hello = object("ringleader", 1, "name", name, "goal", goal);
        hello.addProperty("topology",
                example instanceof Ring ? "ring" : example instanceof Graph ? "graph" : "complete");
        for (String list : List.of("features", "options", "invariants", "handles")) {
            hello.add(list, new JsonArray());
        }
        for (String handled : List.of("wake", "crash", "validate", "shared", "answers")) {
            declare("handles", handled);
        }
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

    /**
     * Begins to describe a specification, for {@code --spec}. It takes no steps, and its claims see
     * records and no states. The topology is "ring", "complete" or "graph".
     */
    public static Ringleader<Protocol> spec(String name, String goal, String topology) {
        Ringleader<Protocol> spec = new Ringleader<>(NoSteps::new, name, goal);
        spec.hello.addProperty("topology", topology);
        spec.hello.add("features", new JsonArray());
        return spec;
    }

    private static final class NoSteps implements Complete {
        @Override
        public void start(Context cx) {
            throw new IllegalStateException("this is a specification; give it with --spec");
        }

        @Override
        public void receive(Context cx, long from, Object message) {
            start(cx);
        }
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

    /** Declares the operations that a store has, such as "read" and "write". By default, all. */
    public Ringleader<P> operations(String... names) {
        JsonArray list = new JsonArray();
        Arrays.stream(names).forEach(list::add);
        return declare("features", object("operations", list));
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
        return declare("options", object("name", name, "help", help,
                "least", 1, "most", Long.MAX_VALUE, "length", byDefault));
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

    /** A claim that must hold at some moment of some run of a check or a search. */
    public Ringleader<P> sometimes(String name, Predicate<Snapshot<P>> holds) {
        invariants.put(name, holds);
        return declare("invariants", object("name", name, "sometimes", true));
    }

    /** A few named values that sum up a run, for its report. */
    public Ringleader<P> results(Function<Snapshot<P>, Map<String, ?>> results) {
        this.results = results;
        return declare("handles", "results");
    }

    /** Refuses ids that the protocol cannot work with. It returns the reason, or else null. */
    public Ringleader<P> validate(Function<List<Long>, String> validate) {
        this.validate = validate;
        return this;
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
        values = new Values(new Statics(type));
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
            case "crash" -> object("state", stable(process(request)));
            case "shared" -> object("shared", values.statics().changed());
            case "invariant" -> object("holds",
                    invariants.get(request.get("name").getAsString()).test(snapshot(request)));
            case "results" -> object("results", texts(results.apply(snapshot(request))));
            case "validate" -> object("valid", true, "error", objection(request.get("members")));
            case "cost" -> textbook(request);
            default -> step(request);
        };
    }

    private JsonElement stable(P process) {
        Protocol kept = process.stable();
        if (kept == null || type.isInstance(kept)) {
            return kept == null ? null : values.write(kept, "this");
        } else if (!kept.getClass().isAssignableFrom(type)) {
            throw new IllegalStateException("stable must return a " + type.getSimpleName());
        }
        // A class that inherits stable gets an instance of its base, and must stay itself.
        P own = constructor.get();
        for (Field field : Fields.of(kept.getClass())) {
            Refusal.within(field.getName(), () -> {
                field.set(own, field.get(kept));
                return null;
            });
        }
        return values.write(own, "this");
    }

    /** Why these ids will not do, or null. */
    private String objection(JsonElement members) {
        for (JsonElement id : members.getAsJsonArray()) {
            if (id.getAsBigInteger().bitLength() >= Long.SIZE) {
                return "the id " + id + " is too large for a long in Java; use ids below 2^63";
            }
        }
        return validate.apply(ids(members));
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
            case "request" -> process.request(cx, clientRequest(request));
            case "timeout" -> process.timeout(cx, request.get("timer").getAsString());
            default -> deliver(process, cx, request);
        }
        JsonArray state = values.write(process, "this");
        JsonObject shown = request.has("watched") ? shown(process) : null;
        return object("state", state, "effects", cx.effects, "show", shown);
    }

    private static Request clientRequest(JsonObject request) {
        JsonObject it = request.getAsJsonObject("operation");
        Function<String, Long> number = name -> it.has(name) ? it.get(name).getAsLong() : null;
        return new Request(request.get("request").getAsLong(), request.get("from").getAsLong(),
                it.get("op").getAsString(), number.apply("key"),
                number.apply(it.has("to") ? "to" : "value"), number.apply("from"));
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
        Object message = values.read(request.getAsJsonObject("message").get("$copy"));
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
        return state.isJsonNull() ? constructor.get() : (P) values.read(state);
    }

    private Snapshot<P> snapshot(JsonObject request) {
        Snapshot<P> snapshot = new Snapshot<>(this, request);
        if (!request.has("processes")) {
            return snapshot;
        }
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
    private abstract static sealed class View permits Context, Snapshot {
        final Ringleader<?> host;
        final JsonObject request;

        View(Ringleader<?> host, JsonObject request) {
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
            if (request.get("answers") instanceof JsonObject answers && answers.has(question)) {
                return answers.get(question);
            }
            JsonObject line = object(details);
            line.addProperty("ask", question);
            host.write(line);
            return host.read().get("answer");
        }
    }

    /** The whole system at one moment, as an invariant or the results see it. */
    public static final class Snapshot<P> extends View {
        private final Map<Long, P> processes = new LinkedHashMap<>();
        private final Map<Long, String> clients = new LinkedHashMap<>();

        private Snapshot(Ringleader<?> host, JsonObject request) {
            super(host, request);
        }

        /** By id, the processes that are up and have taken a step. */
        public Map<Long, P> processes() {
            return unlessSpec(processes);
        }

        /** In a lock, by id: "outside", "waiting", "inside" or "done". */
        public Map<Long, String> clients() {
            return unlessSpec(clients);
        }

        /** An empty map would make every claim about all processes true. */
        private <T> T unlessSpec(T states) {
            if (!request.has("processes")) {
                throw new IllegalStateException("a spec sees no states; use records and isUp");
            }
            return states;
        }

        /** Every id in the order listed, those of crashed processes included. */
        public List<Long> members() {
            return ids(request.get("members"));
        }

        /** Whether a process has not crashed, or has started again since. */
        public boolean isUp(long id) {
            return past(id).get("is_up").getAsBoolean();
        }

        /**
         * All that a process has recorded, oldest first, whether it is up or not. Each value is read
         * as this type. With {@code Object.class} it is a Long, a String, a List, a Map or the like.
         */
        public <T> List<T> records(long id, Class<T> type) {
            return past(id).getAsJsonArray("values").asList().stream()
                    .map(it -> Records.GSON.fromJson(it, type)).toList();
        }

        private JsonObject past(long id) {
            return request.getAsJsonArray("records").asList().stream()
                    .map(JsonElement::getAsJsonObject)
                    .filter(it -> it.get("id").getAsLong() == id).findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("no process has the id " + id));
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
    public static final class Context extends View {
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
            String side = to == Port.LEFT ? "left" : "right";
            effect("send", side, "message", host.values.message(message));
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

        /**
         * Puts on record what the process has done, as in {@code record(List.of("deliver", 7))}.
         * Invariants can read that even after it has crashed. The value is kept as JSON.
         */
        public void record(Object value) {
            effect("record", Records.GSON.toJsonTree(value));
        }

        /**
         * Answers a request that this process was handed. A read gives the value or null, a write
         * null, and a compare-and-swap whether it did.
         */
        public void respond(Request request, Object result) {
            effects.add(object("respond", request.id(), "result", result));
        }

        /** Tells the client that its request has had no effect, and never will. */
        public void refuse(Request request) {
            effect("refuse", request.id());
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

        /** Tells the pictures a word of your own, as in {@code mark("fate", "absorbed")}. */
        public void mark(String name, String word) {
            effect("mark", object(name, word));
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

        /** With "starts-everyone": whether it is one of the initiators, or has recovered. */
        public boolean isInitiator() {
            return ask("is-initiator").getAsBoolean();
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

    /** A class of its own, so that only a protocol with records waits for it to load. */
    private static final class Records {
        static final Gson GSON = new GsonBuilder().serializeNulls()
                .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE).create();
    }

    /** States and messages as JSON. Each comes back exactly as it went, or is refused. */
    private record Values(Statics statics) {
        /** The label is what an error calls the value. A copy is made at once, and compared. */
        JsonArray write(Object value, String label) {
            return Refusal.within(label, () -> {
                Writer original = new Writer(statics, statics.names, null);
                original.write(value);
                Object copy = new Reader(statics, original.words).read();
                new Writer(statics, statics.names, original.words).write(copy);
                JsonArray words = new JsonArray();
                original.words.forEach(words::add);
                return words;
            });
        }

        Object read(JsonElement words) {
            List<String> texts =
                    words.getAsJsonArray().asList().stream().map(JsonElement::getAsString).toList();
            return Refusal.within("", () -> new Reader(statics, texts).read());
        }

        /** Its fields are there for people and for counts. It is made again from "$copy" alone. */
        JsonObject message(Object message) {
            if (message == null || message instanceof Enum || !Fields.isOwn(message.getClass())) {
                throw new IllegalArgumentException("a message is a record, and not " + message);
            }
            JsonArray words = write(message, "message");
            String name = message.getClass().getSimpleName();
            JsonObject sent = object("$copy", words, "kind",
                    name.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "-").toLowerCase(Locale.ROOT));
            // The copy prints the same in every run, which the original's hash tables may not.
            Object copy = read(words);
            for (Field field : Fields.of(copy.getClass())) {
                if (!field.isSynthetic()) {
                    sent.add(field.getName(), shown(Fields.get(field, copy)));
                }
            }
            return sent;
        }

        private static JsonElement shown(Object value) {
            if (value instanceof List<?> list && list.stream().allMatch(Values::fitsJson)) {
                JsonArray items = new JsonArray();
                list.forEach(item -> items.add(shown(item)));
                return items;
            }
            return value instanceof Enum<?> constant ? json(constant.name())
                    : fitsJson(value) ? json(value) : object("$text", text(value));
        }

        private static boolean fitsJson(Object value) {
            return value == null || value instanceof String || value instanceof Boolean
                    || value instanceof Enum || value instanceof Number number
                            && Writer.BOXES.contains(value.getClass())
                            && Double.isFinite(number.doubleValue());
        }

        /** As it prints. If that is only an address, its fields are printed as a record's are. */
        private static String text(Object value) {
            String text = printed(value);
            Class<?> type = value.getClass();
            if (text.startsWith(type.getName() + "@") && !type.isArray() && Fields.isOwn(type)) {
                text = type.getSimpleName() + Fields.of(type).stream()
                        .map(it -> it.getName() + "=" + printed(Fields.get(it, value))).toList();
            }
            return text.replaceAll("(?<=\\w|;)@\\p{XDigit}{4,8}\\b", "");
        }

        private static String printed(Object value) {
            try {
                String inBrackets = Arrays.deepToString(new Object[] {value});
                return inBrackets.substring(1, inBrackets.length() - 1);
            } catch (RuntimeException | StackOverflowError unprintable) {
                return value.getClass().getSimpleName();
            }
        }
    }

    /** What a program keeps outside its states: the static fields of its own classes. */
    private static final class Statics {
        /**
         * A name for each object that they held at first, which is the same in every copy of the
         * program. A state refers to those by name, or {@code role == LEADER} would turn false.
         */
        final Map<Object, String> names = new IdentityHashMap<>();
        final Map<String, Object> objects = new HashMap<>();
        final ClassLoader loader;
        private final Map<Field, String> atFirst = new LinkedHashMap<>();

        Statics(Class<?> protocol) {
            loader = protocol.getClassLoader();
            List<Class<?>> classes = new ArrayList<>(List.of(protocol));
            for (int at = 0; at < classes.size(); at++) {
                mentionedBy(classes.get(at)).stream().filter(it -> !classes.contains(it))
                        .forEach(classes::add);
                for (Field field : Fields.declaredBy(classes.get(at))) {
                    if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                        Writer writer = new Writer(this, Map.of(), null);
                        atFirst.put(field, writer.attempt(field));
                        writer.numbers.forEach((object, number) -> {
                            String name = field.getDeclaringClass().getName() + "."
                                    + field.getName() + "#" + number;
                            names.putIfAbsent(object, name);
                            objects.put(name, object);
                        });
                    }
                }
            }
        }

        /** Those that handlers have changed. */
        JsonArray changed() {
            JsonArray changed = new JsonArray();
            atFirst.forEach((field, text) -> {
                if (!new Writer(this, Map.of(), null).attempt(field).equals(text)) {
                    changed.add("the static field " + field.getDeclaringClass().getSimpleName()
                            + "." + field.getName());
                }
            });
            return changed;
        }

        /** The classes of its own package whose names are among the constants of its class file. */
        private List<Class<?>> mentionedBy(Class<?> type) {
            List<Class<?>> classes = new ArrayList<>();
            String file = type.getName().replace('.', '/') + ".class";
            try (InputStream bytes = loader.getResourceAsStream(file)) {
                for (String name : bytes == null ? List.<String>of() : classNames(bytes)) {
                    String folder = name.substring(0, name.lastIndexOf('/') + 1);
                    if (folder.equals(file.substring(0, file.lastIndexOf('/') + 1))) {
                        classes.add(Class.forName(name.replace('/', '.'), false, loader));
                    }
                }
            } catch (IOException | ClassNotFoundException unreadable) {
                // What they share is still found out, though not by name.
            }
            classes.removeIf(it -> it.isArray() || it.getNestHost() == Ringleader.class);
            return classes;
        }

        /** Section 4.4 of the Java Virtual Machine Specification has the format. */
        private static List<String> classNames(InputStream classFile) throws IOException {
            DataInputStream input = new DataInputStream(classFile);
            input.skipNBytes(8);
            String[] texts = new String[input.readUnsignedShort()];
            List<Integer> names = new ArrayList<>();
            for (int at = 1; at < texts.length; at++) {
                switch (input.readByte()) {
                    case 1 -> texts[at] = input.readUTF();
                    case 7 -> names.add(input.readUnsignedShort());
                    case 8, 16, 19, 20 -> input.skipNBytes(2);
                    case 15 -> input.skipNBytes(3);
                    case 5, 6 -> {
                        input.skipNBytes(8);
                        at++;
                    }
                    default -> input.skipNBytes(4);
                }
            }
            return names.stream().map(at -> texts[at]).toList();
        }
    }

    /** Reflection on the program's own classes. The JDK's are closed to it. */
    private static final class Fields {
        private static final Map<Class<?>, List<Field>> OF_INSTANCES = new HashMap<>();
        private static final Map<Class<?>, Constructor<?>> MAKERS = new HashMap<>();

        static boolean isOwn(Class<?> type) {
            return !type.getModule().isNamed() || type.getModule() == Ringleader.class.getModule();
        }

        /** In the order of their names, which is the same in every copy of the program. */
        static List<Field> declaredBy(Class<?> type) {
            Field[] fields = type.getDeclaredFields();
            Field.setAccessible(fields, true);
            return Arrays.stream(fields).sorted(Comparator.comparing(Field::getName)).toList();
        }

        /** All that an instance has, the inherited and the transient ones too. */
        static List<Field> of(Class<?> type) {
            return OF_INSTANCES.computeIfAbsent(type, unused -> {
                List<Field> fields = new ArrayList<>();
                Class<?> base = type;
                for (; isOwn(base); base = base.getSuperclass()) {
                    fields.addAll(declaredBy(base));
                }
                if (base != Object.class && base != Record.class && base != Number.class) {
                    throw new Refusal("a subclass of " + base.getName() + "; keep one in a field");
                }
                fields.removeIf(it -> Modifier.isStatic(it.getModifiers()));
                // A set among its parts may hold it, and ask for a hash that is made of these.
                fields.sort(Comparator.comparing(
                        it -> !it.getType().isPrimitive() && it.getType() != String.class));
                return fields;
            });
        }

        static Object get(Field field, Object instance) {
            return Refusal.within(field.getName(), () -> field.get(instance));
        }

        /** An instance for which no constructor has run, as deserialization makes one. */
        static Object blank(Class<?> type) throws ReflectiveOperationException {
            if (!MAKERS.containsKey(type)) {
                // It is there for libraries such as this, but javac warns if it is named.
                Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
                MAKERS.put(type, (Constructor<?>) factory
                        .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                        .invoke(factory.getMethod("getReflectionFactory").invoke(null),
                                type, Object.class.getConstructor()));
            }
            return MAKERS.get(type).newInstance();
        }

        static Object record(Class<?> type, Map<String, Object> values)
                throws ReflectiveOperationException {
            List<RecordComponent> parts = List.of(type.getRecordComponents());
            Constructor<?> constructor = type.getDeclaredConstructor(
                    parts.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return constructor.newInstance(
                    parts.stream().map(it -> values.get(it.getName())).toArray());
        }
    }

    /** A value cannot be copied exactly. */
    @SuppressWarnings("serial")
    private static final class Refusal extends IllegalArgumentException {
        /** The fields that lead to it. */
        private String path = "";

        Refusal(String what) {
            super(what);
        }

        /** Does the work for one field, and blames that for any failure. */
        static <T> T within(String field, Callable<T> work) {
            Refusal refusal;
            try {
                return work.call();
            } catch (Refusal inner) {
                refusal = inner;
            } catch (StackOverflowError deep) {
                refusal = new Refusal("a value that is nested so deeply");
            } catch (Exception error) {
                refusal = new Refusal("a value whose copy fails with " + error);
            }
            refusal.path = field + refusal.path;
            throw refusal;
        }

        @Override
        public String toString() {
            return "%.80s cannot be copied: a state or a message cannot hold %s"
                    .formatted(path, getMessage());
        }
    }

    /** Stand in for a HashSet and a HashMap whose order a new one would not repeat. */
    @SuppressWarnings("serial")
    private static final class OrderedSet extends LinkedHashSet<Object> {}

    @SuppressWarnings("serial")
    private static final class OrderedMap extends LinkedHashMap<Object, Object> {}

    /** Stands in for what Set.of makes, whose order differs from run to run. */
    private static final class FixedSet extends AbstractSet<Object> {
        private final Set<Object> items;

        FixedSet(OrderedSet items) {
            this.items = Collections.unmodifiableSet(items);
        }

        @Override
        public Iterator<Object> iterator() {
            return items.iterator();
        }

        @Override
        public int size() {
            return items.size();
        }

        @Override
        public boolean contains(Object item) {
            return items.contains(item);
        }
    }

    /** The same for Map.of. */
    private static final class FixedMap extends AbstractMap<Object, Object> {
        private final Map<Object, Object> items;

        FixedMap(OrderedMap items) {
            this.items = Collections.unmodifiableMap(items);
        }

        @Override
        public Set<Entry<Object, Object>> entrySet() {
            return items.entrySet();
        }

        @Override
        public Object get(Object key) {
            return items.get(key);
        }

        @Override
        public boolean containsKey(Object key) {
            return items.containsKey(key);
        }
    }

    /** Stands, in a serialized object of the JDK, for a part that a Writer has written itself. */
    private record Part(int number) implements Serializable {}

    /**
     * Writes a value as a flat list of words: for each object its class, and then its parts. A
     * second reference to an object is its number. Two values give the same words only if a handler
     * could not tell them apart, so the words also serve a check as the state's key.
     */
    private static final class Writer {
        /** The containers that are all there is in their items, and in any comparator. */
        private static final Set<Class<?>> IN_ORDER = Set.of(ArrayList.class, LinkedList.class,
                ArrayDeque.class, Vector.class, Stack.class, LinkedHashSet.class, TreeSet.class,
                TreeMap.class, PriorityQueue.class);
        /** Hash tables that cannot be given an order. */
        private static final Set<Class<?>> UNORDERED =
                Set.of(ConcurrentHashMap.class, Hashtable.class, IdentityHashMap.class);
        private static final Set<Class<?>> BOXES = Set.of(Boolean.class, Character.class,
                Byte.class, Short.class, Integer.class, Long.class, Float.class, Double.class);

        final List<String> words = new ArrayList<>();
        final Map<Object, Integer> numbers = new IdentityHashMap<>();
        private final Statics statics;
        private final Map<Object, String> names;
        /** For the copy of a value: the words of the original, which it must repeat. */
        private final List<String> expected;
        /** Whether it has met a value whose hash is an address, and so differs from run to run. */
        private boolean hasMetAddress;
        /** It leaves the keys of hash tables out, as they may lead back to the one being sorted. */
        private boolean isForSorting;

        Writer(Statics statics, Map<Object, String> names, List<String> expected) {
            this.statics = statics;
            this.names = names;
            this.expected = expected;
        }

        /** The words for a static field, as far as there are any. */
        String attempt(Field field) {
            try {
                write(field.get(null));
            } catch (Exception | LinkageError | StackOverflowError opaque) {
                // A lock or the like. What came before it can still be compared.
            }
            return words.toString();
        }

        Void write(Object value) throws ReflectiveOperationException, IOException {
            if (value == null) {
                return say("null");
            }
            Class<?> type = value.getClass();
            if (value instanceof String text) {
                if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
                    throw new Refusal("a string with half of a character in it");
                }
                return say("'" + text);
            } else if (BOXES.contains(type)) {
                return say(type.getSimpleName(), value instanceof Character it ? (int) it : value);
            }
            hasMetAddress |= isForSorting && value.hashCode() == System.identityHashCode(value);
            if (value instanceof Enum<?> constant) {
                return say("enum", constant.getDeclaringClass().getName(), constant.name());
            } else if (value instanceof Class<?> named) {
                return say("class", named.getName());
            } else if (names.containsKey(value)) {
                return say("static", names.get(value));
            } else if (numbers.containsKey(value)) {
                return say("again", numbers.get(value));
            }
            numbers.put(value, numbers.size());
            if (type.isHidden()) {
                throw new Refusal("a lambda, unless that is a constant in a static field");
            } else if (type.isArray()) {
                say("array", type.getName(), Array.getLength(value));
                for (int at = 0; at < Array.getLength(value); at++) {
                    write(Array.get(value, at));
                }
                return null;
            } else if (value instanceof OrderedSet || type == HashSet.class) {
                return hashTable("HashSet", (Set<?>) value, null);
            } else if (value instanceof OrderedMap || type == HashMap.class) {
                return hashTable("HashMap", ((Map<?, ?>) value).keySet(), (Map<?, ?>) value);
            } else if (type == Object.class
                    || Fields.isOwn(type) && type != FixedSet.class && type != FixedMap.class) {
                say("object", type.getName());
                for (Field field : Fields.of(type)) {
                    Refusal.within("." + field.getName(), () -> write(field.get(value)));
                }
                return null;
            }
            return library(value, type);
        }

        private Void library(Object value, Class<?> type)
                throws ReflectiveOperationException, IOException {
            Map<?, ?> map = value instanceof Map<?, ?> it ? it : null;
            Collection<?> items =
                    map != null ? map.keySet() : value instanceof Collection<?> it ? it : null;
            if (IN_ORDER.contains(type)) {
                say("container", type.getName());
                write(value instanceof SortedSet<?> set ? set.comparator()
                        : value instanceof SortedMap<?, ?> sorted ? sorted.comparator()
                        : value instanceof PriorityQueue<?> heap ? heap.comparator() : null);
                return items(items, map);
            } else if (UNORDERED.contains(type)) {
                say("container", type.getName(), "null");
                return items(sorted(items).keys(), map);
            } else if (type == LinkedHashMap.class) {
                say("LinkedHashMap", isInAccessOrder((LinkedHashMap<?, ?>) value));
                return items(items, map);
            } else if (value instanceof EnumMap<?, ?> enums) {
                EnumMap<?, ?> empty = enums.clone();
                empty.clear();
                say("EnumMap");
                serialized(empty);
                return items(items, map);
            } else if (value instanceof FixedSet || value instanceof FixedMap
                    || type.getEnclosingClass() == List.of().getClass().getEnclosingClass()) {
                if (value instanceof List) {
                    say("List.of", allowsNull(items));
                    return items(items, null);
                }
                // Each run of Java shuffles these anew.
                say(map == null ? "Set.of" : "Map.of");
                return items(sorted(items).keys(), map);
            } else if (value instanceof Optional<?> optional) {
                say("Optional");
                return write(optional.orElse(null));
            } else if (value instanceof OptionalLong optional) {
                say("OptionalLong");
                return write(optional.isPresent() ? optional.getAsLong() : null);
            } else if (value instanceof Serializable && !type.getPackageName().endsWith(".locks")) {
                say("serialized");
                return serialized(value);
            }
            String advice = items == null ? "" : ", which is a view; copy it into a new collection";
            throw new Refusal("a " + type.getName() + advice);
        }

        /** In its own order, unless addresses have decided that. */
        private Void hashTable(String word, Set<?> keys, Map<?, ?> map)
                throws ReflectiveOperationException, IOException {
            Sorted sorted = sorted(keys);
            say(word, sorted.hasAddresses());
            return items(sorted.hasAddresses() ? sorted.keys() : keys, map);
        }

        private record Sorted(List<Object> keys, boolean hasAddresses) {}

        /** A hash table's keys in an order that is the same in every run. */
        private Sorted sorted(Collection<?> keys) throws ReflectiveOperationException, IOException {
            if (isForSorting) {
                boolean arePlain =
                        keys.stream().allMatch(it -> it instanceof String || it instanceof Number);
                hasMetAddress |= !arePlain;
                if (!arePlain) {
                    return new Sorted(List.of(), true);
                }
            }
            boolean hasAddresses = false;
            Map<Object, String> outlines = new IdentityHashMap<>();
            for (Object key : keys) {
                if (!keys.contains(key)) {
                    throw new Refusal("a hash table with a key whose hashCode has changed");
                }
                Writer outline = new Writer(statics, names, null);
                outline.isForSorting = true;
                outline.write(key);
                outlines.put(key, outline.words.toString());
                hasAddresses |= outline.hasMetAddress;
            }
            List<Object> sorted = new ArrayList<>(keys);
            sorted.sort(Comparator
                    .comparingDouble((Object it) -> it instanceof Number n ? n.doubleValue() : 0)
                    .thenComparing(outlines::get));
            return new Sorted(sorted, hasAddresses);
        }

        /** With a map, the items are its keys, and each is followed by its value. */
        private Void items(Collection<?> items, Map<?, ?> map)
                throws ReflectiveOperationException, IOException {
            say(items.size());
            // A look-up would move the entry, in a map that is in the order of access.
            Iterator<?> values = map == null ? null
                    : items instanceof List ? items.stream().map(map::get).iterator()
                    : map.values().iterator();
            for (Object item : items) {
                write(item);
                if (values != null) {
                    write(values.next());
                }
            }
            return null;
        }

        /** Any other class of the JDK writes itself, and leaves the objects that it holds to us. */
        private Void serialized(Object value) throws ReflectiveOperationException, IOException {
            List<Object> parts = new ArrayList<>();
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream stream = new ObjectOutputStream(bytes) {
                private boolean isFirst = true;

                {
                    enableReplaceObject(true);
                }

                @Override
                protected Object replaceObject(Object part) {
                    Class<?> type = part.getClass();
                    boolean isPlain = part instanceof String || part instanceof Enum
                            || BOXES.contains(type)
                            || type.isArray() && type.getComponentType().isPrimitive();
                    if (isFirst || isPlain) {
                        isFirst = false;
                        return part;
                    }
                    parts.add(part);
                    return new Part(parts.size() - 1);
                }
            }) {
                stream.writeObject(value);
            }
            items(parts, null);
            // Its bytes may tell of spare room, which its copy need not have.
            words.add(Base64.getEncoder().encodeToString(bytes.toByteArray()));
            return null;
        }

        private Void say(Object... said) {
            for (Object word : said) {
                int at = words.size();
                words.add(word.toString());
                if (expected != null
                        && (at >= expected.size() || !expected.get(at).equals(words.get(at)))) {
                    throw new Refusal("a value that would come back changed");
                }
            }
            return null;
        }

        @SuppressWarnings("unchecked") // The clone is ours, so it may be given any key.
        private static boolean isInAccessOrder(LinkedHashMap<?, ?> map) {
            Map<Object, Object> probe = (Map<Object, Object>) map.clone();
            probe.clear();
            List.of(1, 2, 1).forEach(key -> probe.put(key, key));
            return probe.keySet().iterator().next().equals(2);
        }

        private static boolean allowsNull(Collection<?> items) {
            try {
                items.contains(null);
                return true;
            } catch (NullPointerException refused) {
                return false;
            }
        }
    }

    /** Makes a value again from the words of a Writer. */
    private static final class Reader {
        /** Holds the place of an object that is made after its parts, such as a record. */
        private static final Object UNFINISHED = new Object();

        private final Statics statics;
        private final Iterator<String> words;
        private final List<Object> objects = new ArrayList<>();

        Reader(Statics statics, List<String> words) {
            this.statics = statics;
            this.words = words.iterator();
        }

        Object read() throws ReflectiveOperationException, IOException {
            String word = words.next();
            return switch (word) {
                case "null" -> null;
                case "Boolean" -> truth();
                case "Character" -> (char) number();
                case "Byte" -> Byte.valueOf(words.next());
                case "Short" -> Short.valueOf(words.next());
                case "Integer" -> number();
                case "Long" -> Long.valueOf(words.next());
                case "Float" -> Float.valueOf(words.next());
                case "Double" -> Double.valueOf(words.next());
                case "enum" -> constant(type(), words.next());
                case "class" -> type();
                case "static" -> statics.objects.get(words.next());
                case "again" -> again(objects.get(number()));
                // A text that was a literal is so still, for a program that compares with ==.
                default -> word.startsWith("'") ? word.substring(1).intern() : numbered(word);
            };
        }

        private Object numbered(String word) throws ReflectiveOperationException, IOException {
            int number = objects.size();
            objects.add(UNFINISHED);
            // From then on, its parts may refer back to it.
            UnaryOperator<Object> made = object -> {
                objects.set(number, object);
                return object;
            };
            return made.apply(switch (word) {
                case "object" -> instance(type(), made);
                case "array" -> array(made.apply(
                        Array.newInstance(type().getComponentType(), number())));
                case "container" -> fill(made.apply(container(type(), read())));
                case "LinkedHashMap" -> fill(made.apply(new LinkedHashMap<>(16, 0.75f, truth())));
                case "EnumMap" -> fill(made.apply(serialized()));
                case "HashSet" -> hashSet(truth(), fill(new OrderedSet()));
                case "HashMap" -> hashMap(truth(), fill(new OrderedMap()));
                case "List.of" -> truth() ? list().stream().toList() : List.copyOf(list());
                case "Set.of" -> new FixedSet(fill(new OrderedSet()));
                case "Map.of" -> new FixedMap(fill(new OrderedMap()));
                case "Optional" -> Optional.ofNullable(read());
                case "OptionalLong" ->
                        read() instanceof Long it ? OptionalLong.of(it) : OptionalLong.empty();
                default -> serialized();
            });
        }

        private Object instance(Class<?> type, UnaryOperator<Object> made)
                throws ReflectiveOperationException {
            Object instance = type.isRecord() ? null : made.apply(Fields.blank(type));
            Map<String, Object> values = new HashMap<>();
            for (Field field : Fields.of(type)) {
                Object value = Refusal.within("." + field.getName(), this::read);
                if (instance == null) {
                    values.put(field.getName(), value);
                } else {
                    field.set(instance, value);
                }
            }
            return instance == null ? Fields.record(type, values) : instance;
        }

        private Object array(Object array) throws ReflectiveOperationException, IOException {
            for (int at = 0; at < Array.getLength(array); at++) {
                Array.set(array, at, read());
            }
            return array;
        }

        private static Object container(Class<?> type, Object comparator)
                throws ReflectiveOperationException {
            return comparator == null ? type.getConstructor().newInstance()
                    : type.getConstructor(Comparator.class).newInstance(comparator);
        }

        @SuppressWarnings("unchecked") // The container is new, so it may be given any item.
        private <T> T fill(T container) throws ReflectiveOperationException, IOException {
            for (int left = number(); left > 0; left--) {
                if (container instanceof Map) {
                    ((Map<Object, Object>) container).put(read(), read());
                } else {
                    ((Collection<Object>) container).add(read());
                }
            }
            return container;
        }

        private List<Object> list() throws ReflectiveOperationException, IOException {
            return fill(new ArrayList<>());
        }

        private static Set<Object> hashSet(boolean isShuffled, OrderedSet items) {
            return isShuffled ? items : inSameOrder(items, it -> it, room -> {
                Set<Object> set = new HashSet<>(room);
                set.addAll(items);
                return set;
            });
        }

        private static Map<Object, Object> hashMap(boolean isShuffled, OrderedMap items) {
            return isShuffled ? items : inSameOrder(items, Map::keySet, room -> {
                Map<Object, Object> map = new HashMap<>(room);
                items.forEach(map::put);
                return map;
            });
        }

        /** A table's order depends on its room, which it does not tell, so several are tried. */
        private static <T> T inSameOrder(
                T wanted, Function<T, Set<Object>> keys, IntFunction<T> withRoom) {
            List<Object> order = new ArrayList<>(keys.apply(wanted));
            for (int room : new int[] {16, 1, 4, 8, 32, 64, 128, 256, 512, 1024}) {
                T table = withRoom.apply(room);
                if (order.equals(new ArrayList<>(keys.apply(table)))) {
                    return table;
                }
            }
            return wanted;
        }

        private Object serialized() throws ReflectiveOperationException, IOException {
            List<Object> parts = list();
            InputStream bytes = new ByteArrayInputStream(Base64.getDecoder().decode(words.next()));
            try (ObjectInputStream stream = new ObjectInputStream(bytes) {
                {
                    enableResolveObject(true);
                }

                @Override
                protected Object resolveObject(Object object) {
                    return object instanceof Part part ? parts.get(part.number()) : object;
                }

                @Override
                protected Class<?> resolveClass(ObjectStreamClass it)
                        throws ClassNotFoundException {
                    return Class.forName(it.getName(), false, statics.loader);
                }
            }) {
                return stream.readObject();
            }
        }

        private static Object again(Object object) {
            if (object == UNFINISHED) {
                throw new Refusal("a record or a container that leads back to itself");
            }
            return object;
        }

        private static Object constant(Class<?> type, String name) {
            return Arrays.stream(type.getEnumConstants())
                    .filter(it -> ((Enum<?>) it).name().equals(name)).findFirst().orElseThrow();
        }

        private Class<?> type() throws ClassNotFoundException {
            return Class.forName(words.next(), true, statics.loader);
        }

        private int number() {
            return Integer.parseInt(words.next());
        }

        private boolean truth() {
            return Boolean.parseBoolean(words.next());
        }
    }
}
