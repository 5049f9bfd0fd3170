// Drops the second click of a double click. See double_clicks.py.
if (!window.absalabClicks) {
  const clicks = (window.absalabClicks = { last: null, isRepeat: false });
  const watch = (event) => {
    if (event.type === "pointerdown") {
      const last = clicks.last;
      const isSoon = last && event.timeStamp - last.timeStamp < 600;
      clicks.isRepeat = isSoon && Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < 12;
    }
    if (event.type === "click") {
      if (!event.detail) return;  // from the keyboard
      if (clicks.isRepeat || event.target.closest("[class*=st-key-once]")) clicks.last = event;
    }
    if (clicks.isRepeat) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    window.addEventListener(type, watch, true);
  }
}
