// Finds what is wrong with how a page is shown. The tests put this into the page, with axe-core.

/** The least height of anything that a finger must hit, in pixels. */
const finger = 44;

const shown = (selector) =>
  [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility({ visibilityProperty: true }));
const box = (element) => element.getBoundingClientRect();
const brief = ({ localName, id, textContent }) => `${localName}#${id} ${textContent.trim().slice(0, 40)}`;

function* misfits() {
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth)
    yield "the page is wider than the screen";
  for (const panel of shown("section"))
    if (panel.scrollWidth > panel.clientWidth + 1) yield `it scrolls sideways: ${brief(panel)}`;
  for (const map of shown("#map")) if (box(map).height < 240) yield "the map has no room";
}

function* smallTargets() {
  if (!matchMedia("(pointer: coarse)").matches) return;
  for (const control of shown("button, input, select, summary, a:not(p a, small a)")) {
    const target = control.matches("[type=checkbox], [type=radio]")
      ? (control.labels[0] ?? control)
      : control;
    if (box(target).height < finger - 0.5) yield `it is too small for a finger: ${brief(control)}`;
  }
}

function* overlappingLabels() {
  // The line box of a label is higher than its letters.
  const meet = (a, b) => a.left + 2 < b.right && b.left + 2 < a.right && Math.abs(a.y - b.y) < 12;
  const labels = shown("#map text").map((label) => [label.textContent, box(label)]);
  for (const [i, [text, at]] of labels.entries())
    for (const [other, otherAt] of labels.slice(0, i))
      if (meet(at, otherAt)) yield `the labels ${text} and ${other} overlap`;
}

/** A word of over 15 letters may have to break. */
function* brokenWords() {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const text = texts.currentNode;
    range.selectNodeContents(text);
    if (range.getClientRects().length < 2) continue;
    for (const { 0: word, index } of text.data.matchAll(/(?<!\S)\p{L}{2,15}(?=[.,:]?(\s|$))/gu)) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const tops = [...range.getClientRects()].filter(({ width }) => width > 0).map(({ top }) => top);
      if (new Set(tops).size > 1) yield `the word ${word} is broken: ${brief(text.parentElement)}`;
    }
  }
}

// A label of the map has a halo, which axe does not take for its background.
window.axe.configure({ rules: [{ id: "color-contrast", selector: ":not(#map text)" }] });

/** axe does not judge contrast over a gradient, so the panels' shadows are taken away meanwhile. */
async function inaccessible() {
  const plain = new CSSStyleSheet();
  plain.replaceSync("* { background-image: none !important; }");
  document.adoptedStyleSheets = [plain];
  const { violations } = await window.axe.run({
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"],
    resultTypes: ["violations"],
    preload: false,
  });
  document.adoptedStyleSheets = [];
  return violations.map(
    ({ id, nodes }) =>
      `${id}, ${nodes.length} times: ${nodes[0].html.slice(0, 120)} ${nodes[0].failureSummary}`,
  );
}

window.overlappingLabels = overlappingLabels;
window.inspect = async () => [
  ...[misfits, smallTargets, overlappingLabels, brokenWords].flatMap((find) => [...find()].slice(0, 5)),
  ...(await inaccessible()),
];
