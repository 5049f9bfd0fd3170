// Drops the second click of a double click. See double_clicks.py.
(() => {
  if (window.absalabDropsRepeats) return;
  window.absalabDropsRepeats = true;
  const SOON = 600, NEAR = 12; // milliseconds, pixels
  let press = null; // the last click, if it was on such a button
  let isRepeat = false;

  const watch = (event) => {
    if (event.type === "click" && !event.detail) return; // from the keyboard
    if (event.type === "pointerdown") {
      const isSoon = press && event.timeStamp - press.timeStamp < SOON;
      isRepeat = isSoon && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < NEAR;
    }
    // The system's own count, which may allow more time, comes only with the mouse's events.
    if (press && event.detail > 1) isRepeat = true;
    if (event.type === "click") press = isRepeat || event.target.closest("[class*=st-key-once]") ? event : null;
    if (isRepeat) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, watch, true);
  }
})();
