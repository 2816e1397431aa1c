// The links on the map: the network's own, those of a tree, and those that a fault has broken.

/** @import { Labels } from "page/labels.js" */
/** @import { Ground, Tag } from "page/map-traffic.js" */
/** @import { Target } from "page/picture.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Link, TreeLink } from "./timeline.js" */
import { between, distance, heading, moved, TURN } from "page/geometry.js";
import { indices, inForce, run, size } from "page/run.js";
import {
  BLUE,
  drawCross,
  drawLine,
  drawShape,
  drawTreeLink,
  GREY,
  INK,
  MUTED,
  RED,
  treeColour,
} from "page/symbols.js";
import { view } from "page/view.js";
import { abridged, nameOf } from "page/words.js";

const isGraph = run.topology === "graph";
/** The weights of more links than this are written only where the processes are far apart. */
const FEW_LINKS = 200;

/** @param {Link} link */
const keyOf = (link) => link.toSorted().join();

/** @type {(ctx: Context, map: Ground) => void} */
export function drawLinks(ctx, map) {
  for (const link of run.links) {
    const isOwn = view.followed !== null && link.includes(view.followed);
    const stroke = { colour: isOwn ? BLUE : `${GREY}99`, width: map.isRoomy ? 1.5 : 0.6 };
    drawLine(ctx, map.points[link[0]], map.points[link[1]], stroke);
  }
}

/**
 * A link to a parent has an arrowhead at the parent's end. One that only one end has taken into a
 * spanning tree reaches half way.
 * @type {(ctx: Context, map: Ground) => Target[]}
 */
export function drawTrees(ctx, map) {
  return inForce(run.tree_links, view.time).map((treeLink) => {
    const [from, end] = treeLink.link.map((index) => map.points[index]);
    const to = treeLink.reach === "half" ? between(from, end, 0.5) : end;
    drawTreeLink(ctx, from, to, map.isRoomy ? 5 : 2, treeLink.root);
    if (treeLink.reach === "parent" && map.isRoomy) {
      const angle = heading(from, to);
      const head = moved(to, angle, -Math.min(map.nodeRadius * 1.3 + 6, distance(from, to) / 2));
      drawShape(ctx, head, 6, { corners: 3, angle, fill: treeColour(treeLink.root) });
    }
    return { from, to, describe: () => describeTreeLink(treeLink) };
  });
}

/** @param {TreeLink} treeLink */
function describeTreeLink({ link, reach, root }) {
  const [one, other] = link.map(nameOf);
  const what = {
    parent: `The parent of ${one} is ${other}`,
    half: `${one} has taken its link to ${other} into the tree, and ${other} has not yet`,
    whole: `The link between ${one} and ${other} is in the tree`,
  }[reach];
  const nth = run.links.findIndex((it) => keyOf(it) === keyOf(link));
  const weight = nth in run.weights ? [`Its weight is ${run.weights[nth]}`] : [];
  return [what, ...weight, ...(root === null ? [] : [`In the tree of ${nameOf(root)}`])];
}

/**
 * A bar across each place where two sides of a partition meet.
 * @type {(ctx: Context, map: Ground, sides: number[]) => void}
 */
export function drawBorders(ctx, map, sides) {
  /** @type {Link[]} */
  const links = isGraph ? run.links : indices.map((index) => [index, (index + 1) % size]);
  for (const [a, b] of links.filter(([a, b]) => sides[a] !== sides[b])) {
    const [from, to] = [map.points[a], map.points[b]];
    const middle = isGraph ? between(from, to, 0.5) : map.pointOnCircle(a + 0.5);
    const angle = isGraph ? heading(from, to) + TURN / 4 : map.outward(middle);
    const reach = isGraph ? map.nodeRadius / 2 + 2 : 20;
    const bar = { colour: RED, width: 2.5 };
    drawLine(ctx, moved(middle, angle, -reach), moved(middle, angle, reach), bar);
  }
}

/**
 * A link that is cut has a cross. Returns a label for each fault, to go beside its link.
 * @type {(ctx: Context, map: Ground) => Tag[]}
 */
export function drawLinkFaults(ctx, map) {
  return inForce(run.link_faults, view.time).map(({ link, is_one_way, text, harm }) => {
    const [from, to] = link.map((index) => map.points[index]);
    // Off the middle, where the links across a circle all meet.
    const [at, angle] = [between(from, to, 0.4), heading(from, to)];
    const { colour } = run.looks.harms[harm];
    drawLine(ctx, from, is_one_way && harm === "cut" ? at : to, {
      ...run.looks.harms[harm],
      width: 2,
    });
    if (harm === "cut") drawCross(ctx, at, 6);
    if (is_one_way) drawShape(ctx, moved(at, angle, -14), 6, { corners: 3, angle, fill: colour });
    return { text: abridged(text), style: { colour }, at, radius: 9, angle: angle + TURN / 4 };
  });
}

/**
 * To three digits, unless its whole part has more.
 * @param {string} weight
 */
function rounded(weight) {
  const value = Number(weight);
  if (Number.isInteger(value)) return weight;
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

/**
 * Pointing at a link gives its exact weight.
 * @type {(map: Ground) => Target[]}
 */
export const weightedLinks = (map) =>
  run.weights.map((weight, nth) => {
    const link = run.links[nth];
    const describe = () => [
      `The link between ${link.map(nameOf).join(" and ")}`,
      `Its weight is ${weight}`,
    ];
    return { from: map.points[link[0]], to: map.points[link[1]], describe };
  });

/**
 * Those of the tree's links, in bold, or else those of the others. Each stands on the middle of its
 * link, or as near as there is room.
 * @type {(labels: Labels, map: Ground, isBold: boolean) => void}
 */
export function writeWeights(labels, map, isBold) {
  if (run.weights.length === 0 || (!map.isRoomy && run.links.length > FEW_LINKS)) return;
  const branches = inForce(run.tree_links, view.time).filter(({ reach }) => reach === "whole");
  const tree = new Set(branches.map(({ link }) => keyOf(link)));
  const style = { size: run.links.length > 30 ? 10 : 11, isBold, colour: isBold ? INK : MUTED };
  run.links.forEach((link, nth) => {
    if (tree.has(keyOf(link)) !== isBold) return;
    const [from, to] = link.map((index) => map.points[index]);
    const along = [0.5, 0.38, 0.62, 0.28, 0.72].map((share) => between(from, to, share));
    const beside = [8, -8].map((away) => moved(along[0], heading(from, to) + TURN / 4, away));
    labels.place([rounded(run.weights[nth])], () => [...along, ...beside], style);
  });
}
