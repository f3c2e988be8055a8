const slider = document.getElementById("step");
const frames = document.querySelectorAll(".frame");
function show() {
  frames.forEach((frame, index) => { frame.hidden = index !== Number(slider.value); });
  document.getElementById("shown").textContent = frames[slider.value].dataset.step;
}
if (slider) {
  slider.addEventListener("input", show);
  show();
}
