// The page's keys, and when a control keeps a key for itself.

/** @type {Map<string, () => void>} */
const actions = new Map();

/**
 * @param {string} key As `KeyboardEvent.key` has it. An arrow with Shift is "Shift+ArrowLeft".
 * @param {() => void} act
 */
export function listenForKey(key, act) {
  actions.set(key, act);
}

/**
 * A list or a button that was reached with Tab handles its own keys. After a click on one, the keys
 * still go to the page, so that the arrows go on stepping. A text field always has them all.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.matches("input:not([type])")) return true;
  if (!document.body.classList.contains("tabbing")) return false;
  if (target.matches("select, ol"))
    return ["ArrowUp", "ArrowDown", "Home", "End", " ", "0"].includes(key);
  if (target.matches("[type=checkbox]")) return key === " ";
  return target.matches("a, button, summary") && [" ", "Enter"].includes(key);
}

addEventListener("pointerdown", () => document.body.classList.remove("tabbing"));
addEventListener("keydown", (event) => {
  if (event.key === "Tab") document.body.classList.add("tabbing");
  if (event.ctrlKey || event.metaKey || event.altKey || isForControl(event)) return;
  const isShifted = event.shiftKey && event.key.startsWith("Arrow");
  const act = actions.get(isShifted ? `Shift+${event.key}` : event.key);
  if (!act) return;
  event.preventDefault();
  act();
});
