// Runs on an element before a click, or with `typed` before typing. It gives a `fault`, or `done`
// where no real input can do the work, or else the point to click.
function prepare(typed) {
  const set = (field, change) => {
    change();
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    return { done: true };
  };
  if (!this.isConnected) return { fault: "stale" };
  if (this.matches(":disabled")) return { fault: "is disabled" };
  this.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });

  if (typed !== null) {
    const takesText = this.matches(":read-write");
    if (!takesText) return { fault: "takes no text" };
    this.focus();
    if (/^(date|time|month|week)/.test(this.type)) return set(this, () => (this.value = typed));
    if (this.select) this.select();
    else getSelection().selectAllChildren(this);
    return {};
  }

  // The list of a <select> is drawn outside the page.
  const list = this.localName === "option" && this.closest("select");
  if (list) return set(list, () => (this.selected = !(list.multiple && this.selected)));

  const box = [...this.getClientRects()].find((it) => it.width > 0 && it.height > 0);
  if (!box) return { fault: "is not visible" };
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const top = this.getRootNode().elementFromPoint(x, y);
  if (!top) return { fault: "is not visible" };
  const isHit = this.contains(top) || top.closest("label")?.control === this;
  return isHit ? { x, y } : { fault: `is covered by a <${top.localName}>` };
}
