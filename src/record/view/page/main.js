// Sets the page up, and redraws it whenever the view changes.

import { keepViewInAddress } from "page/address.js";
import { setUpControls, showControls } from "page/controls.js";
import { setUpLegend, showLegend } from "page/legend.js";
import { setUpPanels, showPanels } from "page/panels.js";
import { withEachRun } from "page/run.js";
import { drawPictures, listenToPictures } from "page/stage.js";
import { hideTip } from "page/tip.js";
import { now, selectionKey, watch } from "page/view.js";

/** Differs whenever the words on the page do. */
let wordsKey = "";

withEachRun(() => {
  setUpPanels();
  setUpLegend();
  wordsKey = "";
});
setUpControls();
listenToPictures();

watch(() => {
  hideTip();
  showControls();
  // The words change once a moment, and the pictures at every frame.
  const key = `${now()} ${selectionKey()}`;
  if (key !== wordsKey) {
    showLegend();
    showPanels();
  }
  wordsKey = key;
  drawPictures();
});
addEventListener("scroll", hideTip);
keepViewInAddress();
