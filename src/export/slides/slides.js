const slides = [...document.querySelectorAll("section")];
const [back, next] = document.querySelectorAll("nav button");
let number = 0;
let timer;

function showFrame(figure, frame) {
  const frames = figure.querySelectorAll(":scope > div");
  frames.forEach((one, index) => { one.hidden = index !== frame; });
  figure.querySelector("input").value = frame;
  figure.querySelector("output").textContent = frames[frame].dataset.step;
}

function stop() {
  clearInterval(timer);
  for (const slider of document.querySelectorAll("figure input")) showFrame(slider.closest("figure"), Number(slider.max));
}

function play(slider) {
  stop();
  showFrame(slider.closest("figure"), 0);
  timer = setInterval(() => {
    showFrame(slider.closest("figure"), Number(slider.value) + 1);
    if (slider.value === slider.max) clearInterval(timer);
  }, 280);
}

function playWhatIsInSight() {
  const slider = [...slides[number].querySelectorAll("figure input")].find((one) => one.offsetParent);
  if (slider && !matchMedia("(prefers-reduced-motion)").matches) play(slider);
}

function show(wanted) {
  number = Math.max(0, Math.min(wanted, slides.length - 1));
  slides.forEach((slide, index) => slide.classList.toggle("current", index === number));
  document.body.classList.toggle("begun", number > 0);
  document.querySelector("nav output").textContent = `${number + 1} / ${slides.length}`;
  document.querySelector("progress").value = (number + 1) / slides.length;
  back.disabled = number === 0;
  history.replaceState(null, "", `#${number + 1}`);
  scrollTo(0, 0);
  stop();
  playWhatIsInSight();
}

function reveal() {
  slides[number].classList.add("answered");
  playWhatIsInSight();
}

// A question is revealed before it is left, as in the explorer.
function goOn() {
  const slide = slides[number];
  if (slide.querySelector(".answer")?.textContent && !slide.classList.contains("answered")) reveal();
  else show(number + 1);
}

function answer(event) {
  event.preventDefault();
  const form = event.target;
  const field = form.querySelector("input");
  const given = field ?? event.submitter;
  const isJudged = form.querySelector("[data-right], [data-number]");
  const miss = field && Math.abs(parseFloat(field.value.replace("−", "-")) - field.dataset.number);
  const isRight = field ? miss <= Number(field.dataset.tolerance) + 1e-9 : "right" in given.dataset;
  for (const part of form.children) part.className = "";
  given.className = !isJudged ? "chosen" : isRight ? "right" : "wrong";
  document.activeElement.blur();
  reveal();
}

document.addEventListener("submit", answer);
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  const choice = "abcdefghi".indexOf(event.key.toLowerCase());
  const field = slides[number].querySelector("form input");
  if (["n", "ArrowRight", "PageDown"].includes(event.key)) goOn();
  else if (["p", "ArrowLeft", "PageUp"].includes(event.key)) show(number - 1);
  else if (field && /^[-.0-9]$/.test(event.key)) return field.focus();
  else if (!field && choice >= 0) slides[number].querySelectorAll("form button")[choice]?.click();
  else return;
  event.preventDefault();
});
for (const figure of document.querySelectorAll("figure")) {
  const slider = figure.querySelector("input");
  figure.addEventListener("click", (event) => event.target.closest("svg") && figure.classList.toggle("enlarged"));
  figure.querySelector("button")?.addEventListener("click", () => play(slider));
  slider?.addEventListener("input", () => { clearInterval(timer); showFrame(figure, Number(slider.value)); });
}
back.addEventListener("click", () => show(number - 1));
next.addEventListener("click", goOn);
addEventListener("beforeprint", stop);
addEventListener("hashchange", () => show(parseInt(location.hash.slice(1)) - 1 || 0));
document.body.classList.add("live");
show(parseInt(location.hash.slice(1)) - 1 || 0);
