// The answer boxes: check an answer, keep it in this browser, and put it in the download.
"use strict";

const CHECKER = new URL("checker.js", document.currentScript.src);
const SECONDS_TO_LOAD = 300;
const SECONDS_TO_CHECK = 120; // for all the inputs; Python itself stops a loop on one far sooner
const FROM_DISK =
  "A browser will not start Python for a page that was opened from a disk. In the site's folder, " +
  "run python3 -m http.server, and open the address that it prints. Or download the notebook.";
const NO_CHECKER =
  "This copy of the site was built without its checker. Download the notebook, and check it there.";
const NOT_LOADED =
  "Python could not be loaded. Check your connection, and press Check again. If that does not " +
  "help, try a newer browser, or download the notebook.";
const STOPPED =
  `It was still running after ${SECONDS_TO_CHECK} seconds, so it was stopped. ` +
  "Either a loop does not end, or it takes far more steps than this exercise needs.";
const CRASHED = "Python crashed. Does a loop never end, or fill the memory?";

const notebook = document.getElementById("notebook");
const boxes = [...document.querySelectorAll(".exercise")];
const codeIn = (box) => box.querySelector("textarea").value;

// What is kept of an exercise: its code, the code that was last checked, and that check's verdict.

const keyOf = (name) => `ad-lesson:answer:${name}`;

function savedAnswer(name) {
  try {
    return JSON.parse(localStorage.getItem(keyOf(name))) ?? {};
  } catch {
    return {}; // the browser forbids storage
  }
}

function currentVerdict(answer) {
  return answer.code === answer.checked ? answer.verdict : undefined;
}

function save(box, changes) {
  box.answer = { ...box.answer, code: codeIn(box), ...changes };
  try {
    localStorage.setItem(keyOf(box.dataset.name), JSON.stringify(box.answer));
  } catch {
    box.querySelector(".unsaved").hidden = false;
  }
}

function restore(box) {
  const area = box.querySelector("textarea");
  box.answer = savedAnswer(box.dataset.name);
  area.value = box.answer.code ?? area.defaultValue;
  fitToText(area);
  show(box, box.answer.verdict);
}

// Python

let python = null; // a promise of the worker, from the moment that it starts to load
let queue = Promise.resolve(); // one check at a time

// The worker's next message. If it fails or is late, the worker is ended.
function replyOf(worker, seconds, whenLate, whenFailed) {
  let timer;
  return new Promise((resolve, reject) => {
    const giveUp = (message) => {
      worker.terminate();
      python = null;
      reject(new Error(message));
    };
    timer = setTimeout(giveUp, 1000 * seconds, whenLate);
    worker.onerror = () => giveUp(whenFailed);
    worker.onmessage = ({ data }) => (data.failure ? giveUp(whenFailed) : resolve(data));
  }).finally(() => clearTimeout(timer));
}

async function loadPython(box) {
  if ("noChecker" in box.dataset) throw new Error(NO_CHECKER);
  if (location.protocol === "file:") throw new Error(FROM_DISK);
  if (!python) {
    const worker = new Worker(CHECKER, { type: "module" });
    python = replyOf(worker, SECONDS_TO_LOAD, NOT_LOADED, NOT_LOADED).then(() => worker);
  }
  return python;
}

async function verdictOn(box, code) {
  const { name } = box.dataset;
  const worker = await loadPython(box);
  // An answer that had to be stopped is left out, or it would stop those below it too.
  const usable = boxes.filter((other) => !currentVerdict(other.answer)?.wasStopped);
  const answers = Object.fromEntries(usable.map((other) => [other.dataset.name, codeIn(other)]));
  answers[name] = code;
  show(box, { status: "waiting", message: "Checking…" });
  worker.postMessage({ lesson: notebook.dataset.lesson, name, answers });
  return replyOf(worker, SECONDS_TO_CHECK, STOPPED, CRASHED).catch(({ message }) => (
    { status: "error", title: "! Stopped.", message, wasStopped: true }
  ));
}

async function check(box) {
  if (box.classList.contains("busy")) return;
  box.classList.add("busy");
  show(box, { status: "waiting", message: "Starting Python. The first time, it is a large download…" });
  const code = codeIn(box);
  const turn = queue.then(() => verdictOn(box, code));
  queue = turn.catch(() => {});
  try {
    save(box, { verdict: await turn, checked: code });
    show(box, box.answer.verdict);
  } catch ({ message }) {
    show(box, { status: "error", title: "Not checked.", message: `${message} Your answer is kept.` });
  }
  box.classList.remove("busy");
}

// The page

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function show(box, verdict = {}) {
  const { status = "", title = "", message = "", printed, evidence, note } = verdict;
  const line = element("p", ` ${message}`);
  line.prepend(element("b", title));
  const parts = [
    printed && element("samp", printed),
    message && line,
    evidence && element("pre", evidence),
    note && element("p", note),
  ];
  const place = box.querySelector(".verdict");
  place.dataset.status = status;
  place.replaceChildren(...parts.filter(Boolean));
  place.classList.toggle("outdated", verdict === box.answer.verdict && !currentVerdict(box.answer));
}

function setUp(box) {
  const area = box.querySelector("textarea");
  const button = (name) => box.querySelector(`button[name=${name}]`);
  restore(box);
  makeEditor(area, () => check(box));
  area.addEventListener("focus", () => loadPython(box).catch(() => {})); // Check will say why
  area.addEventListener("input", () => {
    save(box, {});
    box.querySelector(".verdict").classList.toggle("outdated", !currentVerdict(box.answer));
  });
  button("check").onclick = () => check(box);
  for (const name of ["indent", "dedent"]) {
    button(name).onclick = () => shiftLines(area, name === "indent");
    button(name).onmousedown = (event) => event.preventDefault(); // keep a phone's keyboard open
  }
  button("reset").onclick = () => {
    if (area.value === area.defaultValue || !confirm("Delete your answer, and start over?")) return;
    area.select();
    typeInto(area, area.defaultValue);
    save(box, { verdict: undefined, checked: undefined });
    show(box);
  };
}

function notebookWithAnswers() {
  const copy = JSON.parse(notebook.textContent);
  for (const box of boxes) {
    const checkLine = `check(${box.dataset.name})`;
    const isStub = (cell) => cell.cell_type === "code" && cell.source.includes(checkLine);
    copy.cells.find(isStub).source = `${codeIn(box).trimEnd()}\n\n\n${checkLine}`.split(/(?<=\n)/);
  }
  return new Blob([JSON.stringify(copy, null, 1)], { type: "application/x-ipynb+json" });
}

function showProgress() {
  for (const card of document.querySelectorAll("[data-exercises]")) {
    const answers = card.dataset.exercises.split(" ").map(savedAnswer);
    const right = answers.filter((answer) => currentVerdict(answer)?.status === "right").length;
    const isDone = right === answers.length;
    card.textContent = `${isDone ? "✓ " : ""}${right} of ${answers.length} solved`;
    card.style.setProperty("--share", `${(100 * right) / answers.length}%`);
  }
}

boxes.forEach(setUp);
for (const use of ["click", "contextmenu"]) { // the menu has "Save link as"
  document.getElementById("download")?.addEventListener(use, ({ currentTarget: link }) => {
    link.href = URL.createObjectURL(notebookWithAnswers());
    link.download = `${notebook.dataset.lesson}.ipynb`;
  });
}
addEventListener("pageshow", showProgress); // also after the Back button
addEventListener("storage", ({ key }) => { // the reader is at work in another tab
  boxes.filter((box) => keyOf(box.dataset.name) === key).forEach(restore);
  showProgress();
});
