// The page's keys, and when a control keeps a key for itself.

/** @type {Map<string, () => void>} */
const actions = new Map();
let isTabbing = false;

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
  if (!isTabbing) return false;
  if (target.matches("select, ol"))
    return ["ArrowUp", "ArrowDown", "Home", "End", " ", "0"].includes(key);
  return target.matches("a, button, summary, [type=checkbox]") && [" ", "Enter"].includes(key);
}

addEventListener("pointerdown", () => (isTabbing = false));
addEventListener("keydown", (event) => {
  isTabbing ||= event.key === "Tab";
  if (event.ctrlKey || event.metaKey || event.altKey || isForControl(event)) return;
  const isShifted = event.shiftKey && event.key.startsWith("Arrow");
  const act = actions.get(isShifted ? `Shift+${event.key}` : event.key);
  if (!act) return;
  event.preventDefault();
  act();
});
