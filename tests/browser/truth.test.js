// All that a page says is true: its parts agree with each other, and with the report.

/** @import { Viewer } from "./viewer.js" */
import assert from "node:assert/strict";

import { algorithmsOf, DESKTOP, draw, viewerTest } from "./harness.js";

const IDS = [3, 7, 1, 5];

/**
 * What the page says of each process at the end, in the panel and in the log's last word on it.
 * @param {Viewer} viewer
 */
const endsOf = (viewer) =>
  viewer.page.evaluate(async () => {
    const [{ run }, { follow, player }] = [
      await import("page/run.js"),
      await import("page/stage.js"),
    ];
    const read = (/** @type {string} */ selector) =>
      [...document.querySelectorAll(selector)].map((it) => it.textContent ?? "");
    const log = [];
    for (const time of run.moments) {
      player.seek(time);
      await null;
      log.push(...read("#log li"));
    }
    const ends = [];
    for (const [index, id] of run.ids.entries()) {
      follow(index);
      await null;
      const [names, texts] = [read("#values dt"), read("#values dd")];
      const said = log.filter((line) => line.startsWith(`${id} `)).join("; ");
      ends.push({
        id: Number(id),
        standing: read("#who")[0].split(": ")[1],
        values: Object.fromEntries(names.map((name, nth) => [name, texts[nth]])),
        named: Number([...said.matchAll(/names (\d+) leader/g)].at(-1)?.[1]),
        entries: said.split(/\benters\b/).length - 1,
      });
    }
    follow(null);
    return { ends, log };
  });

/** @typedef {Awaited<ReturnType<typeof endsOf>>["ends"]} Ends */

/** @type {(ends: Ends, counts: Record<string, number>, report: any) => void} */
function assertEntriesAgree(ends, counts, report) {
  const role = report.algorithm === "central" ? "coordinator" : "store";
  const clients = ends.filter(({ entries }) => entries > 0).length;
  assert.deepEqual(
    [counts.idle, counts[role] ?? 0, counts.waiting, counts.inside],
    [clients, IDS.length - clients, 0, 0],
  );
  for (const { id, standing, entries } of ends) {
    const made = report.entries_by_process[id] ?? 0;
    assert.deepEqual([standing, entries], [made > 0 ? "idle" : role, made]);
  }
}

/** @type {(ends: Ends, counts: Record<string, number>, leader: number) => void} */
function assertLeaderAgrees(ends, counts, leader) {
  assert.deepEqual([counts.leader, counts.candidate ?? 0], [1, 0]);
  const followers = ends.filter(({ standing }) => standing.startsWith(`follows ${leader}`));
  assert.equal(counts.follower ?? 0, followers.length);
  const naming = ends.filter(({ named }) => !Number.isNaN(named));
  assert.equal(naming.length, followers.length + 1);
  for (const { id, standing, values, named } of naming) {
    assert.equal(named, leader);
    assert.equal(standing.split(",")[0], id === leader ? "leader" : `follows ${leader}`);
    assert.equal(values.follows ?? String(leader), String(leader));
    if (values.role) assert.equal(values.role, id === leader ? "leader" : "follower");
  }
}

/** @type {(counts: Record<string, number>, history: object[]) => void} */
function assertHistoryAgrees({ reads, writes, swaps = 0 }, history) {
  const made = (/** @type {string} */ word) =>
    history.filter((call) => Object.values(call).includes(word)).length;
  assert.deepEqual([reads, writes, swaps], ["read", "write", "cas"].map(made));
}

viewerTest(
  "at the end of every algorithm, the marks, the panel, the log and the report agree",
  async (open, t) => {
    assert.ok(algorithmsOf("run").length >= 20);
    for (const name of algorithmsOf("run")) {
      await t.test(name, async () => {
        const report = draw(`run --algorithm ${name} --ids ${IDS} --engine sim`);
        const viewer = await open();
        const { ends, log } = await endsOf(viewer);
        const [counts, words] = [await viewer.counts("#statuses"), await viewer.words("map")];
        const traffic = await viewer.counts("#counts");
        assert.deepEqual({ ...traffic, ...report.sent, total: report.messages }, traffic);
        assert.equal(await viewer.text("#verdict"), report.verdict);
        assert.equal(await viewer.text("#explanation"), report.explanation);
        assert.deepEqual(
          log.filter((line) => /[{}A-Z_]/.test(line)),
          [],
        );
        assert.ok(ends.some(({ values }) => Object.keys(values).length > 0));
        if (report.tree) assert.equal(counts["tree links"], report.tree.length);
        if (report.entries_by_process) return assertEntriesAgree(ends, counts, report);
        if ("decided" in report) {
          assert.equal(counts.decided, IDS.length);
          return assert.ok(ends.every(({ standing }) => standing === `decided ${report.decided}`));
        }
        if (report.history) return assertHistoryAgrees(counts, report.history);
        const outcome = `${report.leader} elected in round ${report.elected_round}`;
        assert.equal(await viewer.text("#outcome"), outcome);
        assert.equal(words.filter((word) => word === "leader").length, 1);
        assertLeaderAgrees(ends, counts, report.leader);
      });
    }
  },
  [DESKTOP],
);

viewerTest("a run without a leader marks who is at fault", async (open) => {
  draw("elect --algorithm hs --ids 1,2,3,4,5 --crash 4@1");
  const viewer = await open();
  assert.match((await viewer.text("#moment")) ?? "", /^no-leader in round \d+, involving 4$/);
  const inRed = (await viewer.labels("diagram")).filter(({ colour }) => colour === "#c0392b");
  assert.deepEqual(inRed.map(({ text }) => text).sort(), ["4", "no-leader"]);
});

viewerTest("lost, copied and followed messages are drawn in any crowd", async (open) => {
  draw("elect --algorithm bully --nodes 30 --loss 0.01 --duplicate 0.01 --seed 1");
  const viewer = await open();
  /** How many that matter are left out of the diagram, and how many others. */
  const leftOut = () =>
    viewer.page.evaluate(async () => {
      const [{ run }, { diagram }] = [await import("page/run.js"), await import("page/stage.js")];
      const { followed } = (await import("page/view.js")).view;
      const drawn = new Set(diagram.targets.map((target) => target.flight));
      const missing = run.flights.filter((flight) => !drawn.has(flight));
      const matter = missing.filter(({ from, to, is_copy, is_dropped }) =>
        followed === null ? is_copy || is_dropped : [from, to].includes(followed),
      );
      return [matter.length, missing.length];
    });
  const [faults, others] = await leftOut();
  assert.ok(faults === 0 && others > 100, `${faults} of ${others}`);
  await viewer.follow(30);
  assert.equal((await leftOut())[0], 0);
});

viewerTest("a forgotten vote is told, on a page that opens close on the failure", async (open) => {
  const faults = "--crash 2@17 --recover 2@18 --cut 1-3@0.. --amnesia";
  draw(`elect --algorithm raft --ids 1,2,3 ${faults}`);
  const viewer = await open();
  assert.equal(await viewer.text("#options"), `--ids 1,2,3 ${faults}`);
  assert.equal(await viewer.text("#now"), "In round 19");
  const [before, at] = [await viewer.spot(17, 0), await viewer.spot(19, 0)];
  assert.ok(before[0] > 40 && at[0] - before[0] > 20, `${before} ${at}`);
  const forgotten = /has forgotten .* “voted for” was 1 and is now nobody/;
  assert.match((await viewer.text("#remarks")) ?? "", forgotten);
  await viewer.press("#remarks a");
  assert.match((await viewer.log()).join(), forgotten);
});

viewerTest("cuts that begin together each have a label between their own rows", async (open) => {
  draw("elect --algorithm raft --ids 1,2,3,4 --cut 1-2@5..60 --cut 3-4@5..60 --run-for 80");
  const viewer = await open("#at=20");
  const labels = await viewer.labels("diagram");
  for (const [text, row] of Object.entries({ "cut 1–2": 0, "cut 3–4": 2 })) {
    const top = labels.find((label) => label.text === text)?.top ?? NaN;
    assert.ok(
      (await viewer.spot(0, row))[1] < top && top < (await viewer.spot(0, row + 1))[1],
      text,
    );
    assert.ok((await viewer.words("map")).includes(text));
  }
});

viewerTest("the diagram shows phases, on its rows or above them", async (open) => {
  for (const size of [5, 200]) {
    draw(`elect --nodes ${size} --engine sim`);
    const last = `phase ${Math.ceil(Math.log2(size))}`;
    assert.ok((await (await open()).words("diagram")).includes(last), last);
  }
});

viewerTest("echo's tree is drawn apart from its waves", async (open) => {
  draw("elect --algorithm echo --ids 1,2,3,4 --shape line");
  const viewer = await open("#at=9999");
  assert.equal((await viewer.counts())["tree links"], 3);
  const [from, to] = await viewer.points();
  await viewer.pointAt("map", [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2]);
  assert.deepEqual(await viewer.tip(), ["The parent of 1 is 2", "In the tree of 4"]);
});
