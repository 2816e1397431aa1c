// Numbers that look random, and are the same at every visit.

/**
 * From 0 up to 1. The mixing is MurmurHash3's last step.
 * @param {number} index
 */
export function scatter(index) {
  let bits = Math.imul(index + 1, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/**
 * About `most` of the items, or all if there are no more.
 * @template T
 * @param {T[]} items
 * @param {number} most
 * @param {(item: T) => number} keyOf An item with the same key is in the sample of every frame.
 */
export const sample = (items, most, keyOf) =>
  items.filter((item) => scatter(keyOf(item)) * items.length < most);
