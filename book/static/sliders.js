// Moves a figure through the frames that frames.py drew ahead, one slider at a time.
"use strict";

const NEIGHBOURS = 3; // frames kept ready on each side, so that a key press waits for nothing

class Slider {
  constructor(input) {
    this.input = input;
    this.start = Number(input.defaultValue);
    this.readouts = JSON.parse(input.dataset.readouts);
    this.pictures = new Map();
  }

  get position() {
    return this.input.valueAsNumber;
  }

  set position(position) {
    this.input.value = position;
    this.input.setAttribute("aria-valuetext", this.readouts[position]);
    this.input.nextElementSibling.textContent = this.readouts[position];
  }

  load() {
    this.loading ??= loadFrames(this.input.dataset.frames).then(
      (frames) => {
        this.frames = frames;
        this.prepare();
      },
      () => (this.loading = null), // the next move tries again
    );
    return this.loading;
  }

  prepare() {
    const near = new Map();
    for (let i = this.position - NEIGHBOURS; i <= this.position + NEIGHBOURS; i++) {
      if (this.frames[i]) near.set(i, this.pictures.get(i) ?? pictureOf(this.frames[i]));
    }
    this.pictures = near;
  }
}

async function loadFrames(src) {
  const script = document.createElement("script");
  await new Promise((onload, onerror) => {
    document.head.append(Object.assign(script, { src, onload, onerror }));
  });
  script.remove();
  const packed = await fetch(`data:application/gzip;base64,${script.frames}`);
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).json();
}

function pictureOf(frame) {
  const src = `data:image/svg+xml,${encodeURIComponent(frame.moving)}`;
  return Object.assign(new Image(), { src, alt: "", className: "moving" });
}

function animate(figure) {
  const sliders = [...figure.querySelectorAll("input")].map((input) => new Slider(input));
  const { restore, play } = figure.querySelector("form").elements;
  const caption = figure.querySelector("figcaption");
  let moved, timer;
  let moves = 0;
  let shown = 0;

  async function move(slider, position) {
    const turn = ++moves;
    moved = slider;
    for (const other of sliders) other.position = other === slider ? position : other.start;
    if (!slider.frames) {
      figure.ariaBusy = true;
      await slider.load();
      figure.ariaBusy = false;
      if (turn < moves) return;
    }
    if (!slider.frames) {
      caption.textContent = "The pictures did not load. Check the connection, and try again.";
      return;
    }
    const frame = slider.frames[position];
    const picture = slider.pictures.get(position) ?? pictureOf(frame);
    if (!picture.complete) await picture.decode();
    if (turn < shown) return; // a later move has overtaken this one
    shown = turn;
    const fixed = figure.querySelector(".fixed");
    if (fixed.getAttribute("src") !== frame.fixed) fixed.src = frame.fixed;
    figure.querySelector(".moving").replaceWith(picture);
    caption.textContent = frame.caption;
    caption.classList.toggle("alert", frame.is_alert);
    slider.pictures.set(position, picture);
    requestAnimationFrame(() => setTimeout(() => turn === moves && slider.prepare()));
  }

  function pause() {
    clearInterval(timer);
    play?.setAttribute("aria-pressed", false);
  }

  for (const slider of sliders) {
    for (const event of ["pointerenter", "focus"]) {
      slider.input.addEventListener(event, () => slider.load());
    }
    slider.input.addEventListener("input", () => {
      pause();
      move(slider, slider.position);
    });
  }

  restore.addEventListener("click", () => {
    pause();
    if (moved) move(moved, moved.start);
  });

  play?.addEventListener("click", () => {
    if (play.getAttribute("aria-pressed") === "true") return pause();
    const slider = sliders.find(({ input }) => input.dataset.interval);
    const last = slider.readouts.length - 1;
    play.setAttribute("aria-pressed", true);
    move(slider, slider.position < last ? slider.position : 0);
    timer = setInterval(() => {
      if (slider.position === last) pause();
      else if (slider.frames) move(slider, slider.position + 1);
    }, slider.input.dataset.interval);
  });
}

document.querySelectorAll(".plot:has(input)").forEach(animate);

for (const button of document.querySelectorAll(".plot .enlarge")) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", button.closest(".plot").classList.toggle("enlarged"));
  });
}
