// The recorded run, and questions about it. Nothing here draws.

const run = JSON.parse(document.getElementById("data").textContent);
const size = run.ids.length;

/** The times at which anything happens, in order. Stepping skips the rest. */
const moments = [...new Set([
  0,
  ...run.flights.flatMap((flight) => [flight.sent, flight.ended ?? 0]),
  ...run.marks.map((mark) => mark.time),
])].sort((a, b) => a - b);

/** The last item of a sorted list whose key is at most `time`. */
function indexAt(list, time, key = (item) => item) {
  let [low, high] = [0, list.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (key(list[middle]) <= time) low = middle; else high = middle;
  }
  return low;
}

const spanAt = (seat, time) => run.lives[seat][indexAt(run.lives[seat], time, (span) => span.from)];

/** A message that the run's end overtook is drawn as if it needed one unit more. */
const endOf = (flight) => flight.ended ?? run.end + 1;

/** Whether a message is one of those that following `seat` shows. */
const concerns = (flight, seat) =>
  seat === null || flight.from === seat || flight.to === seat || flight.origin === seat;

function countsAt(time) {
  const counts = { kinds: run.kinds.map(() => 0), inFlight: 0, dropped: 0, swallowed: 0 };
  for (const flight of run.flights) {
    if (flight.sent > time) break;
    if (!flight.is_copy) counts.kinds[flight.kind] += 1;
    if (endOf(flight) > time) counts.inFlight += 1;
    else if (flight.is_dropped) counts.dropped += 1;
    else if (flight.fate === "swallowed") counts.swallowed += 1;
  }
  return counts;
}

/** What happens at one moment, as sentences, a process at a time. */
function sentencesAt(time, followed) {
  const [arrivals, sends] = [[], []];
  for (const flight of run.flights) {
    if (flight.sent > time) break;
    if (!concerns(flight, followed)) continue;
    if (flight.ended === time) {
      const verb = flight.is_dropped ? "never gets" : "gets";
      const fate = flight.fate && `: ${flight.is_dropped ? "it " : ""}${flight.fate}`;
      arrivals.push([flight.to, `${verb} ${flight.text} from ${run.ids[flight.from]}${fate}`]);
    }
    if (flight.sent === time && !flight.is_copy) {
      sends.push([flight.from, `sends ${flight.text} to ${run.ids[flight.to]}`]);
    }
  }
  const marks = run.marks
    .filter((mark) => mark.time === time && (followed === null || mark.seat === followed))
    .map((mark) => [mark.seat, mark.text]);
  return [...arrivals, ...marks, ...sends]
    .sort((a, b) => a[0] - b[0])
    .map(([seat, text]) => `${run.ids[seat]} ${text}`);
}
