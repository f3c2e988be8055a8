const slider = document.getElementById("step");
const button = document.getElementById("play");
const frames = document.querySelectorAll(".frame");
let timer = null;
function show() {
  frames.forEach((frame, index) => { frame.hidden = index !== Number(slider.value); });
  document.getElementById("shown").textContent = frames[slider.value].dataset.step;
}
function pause() {
  clearInterval(timer);
  timer = null;
  button.textContent = "Play";
}
function play() {
  if (slider.value === slider.max) slider.value = 0;
  show();
  button.textContent = "Pause";
  timer = setInterval(() => {
    slider.stepUp();
    show();
    if (slider.value === slider.max) pause();
  }, 300);
}
if (slider) {
  slider.addEventListener("input", () => { pause(); show(); });
  button.addEventListener("click", () => (timer === null ? play() : pause()));
  show();
}
