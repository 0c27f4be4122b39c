// The frame around the picture: how much room it has, and what is in view where it scrolls.

const [buildingFrame, moreAbove, moreBelow] =
  ["building-frame", "more-above", "more-below"].map((id) => document.getElementById(id));
const TALL = 480; // pixels; the picture of a building of up to 18 floors is lower
const LEAST_FRAME = 160;
const SLACK = 3; // so little out of view hides nothing
let wholeFrame = 0; // its height, when the window's edge does not cut it

/** The most that the picture can fill without scrolling. */
function roomForBuilding() {
  const height = Number.parseFloat(getComputedStyle(buildingFrame).maxHeight) || Infinity;
  return { width: buildingFrame.offsetWidth - 1, height };
}

const hiddenBelow = () => buildingFrame.scrollHeight - buildingFrame.clientHeight - buildingFrame.scrollTop;

/** The cars start in the lobby, so a tall frame ends at the window's edge, and grows as the page scrolls. */
function endAtFold() {
  if (wholeFrame < TALL || matchMedia("print").matches) return;
  const [below, room] = [hiddenBelow(), Math.floor(innerHeight - buildingFrame.getBoundingClientRect().top)];
  buildingFrame.style.height = room < wholeFrame ? `${Math.max(room, LEAST_FRAME)}px` : "";
  buildingFrame.scrollTop += hiddenBelow() - below;
  buildingFrame.onscroll();
}

/** Where it scrolls, the headings stay at the top and the floors' names at the left, and strips say so. */
function putInFrame(section, headings, margin, marginWidth) {
  const frame = buildingFrame;
  frame.style.height = "";
  frame.classList.remove("fits");
  frame.classList.toggle("fits", frame.scrollHeight <= frame.clientHeight && frame.scrollWidth <= frame.clientWidth);
  wholeFrame = frame.offsetHeight;
  frame.parentElement.style.height = `${wholeFrame}px`; // so that nothing below it moves as it grows
  frame.scrollTop = frame.scrollHeight;
  const leavesRoom = marginWidth < frame.clientWidth / 3;
  const strip = (element, top, hiddenPixels) => {
    element.hidden = hiddenPixels <= SLACK;
    Object.assign(element.style, { top: `${top}px`, width: `${frame.clientWidth}px` });
  };
  frame.onscroll = () => {
    headings.setAttribute("transform", `translate(0 ${frame.scrollTop})`);
    margin.setAttribute("transform", `translate(${leavesRoom ? frame.scrollLeft : 0} 0)`);
    strip(moreAbove, section.head - 6, frame.scrollTop);
    strip(moreBelow, frame.clientHeight, hiddenBelow());
  };
  frame.onscroll();
  endAtFold();
}

addEventListener("scroll", endAtFold);
new ResizeObserver(endAtFold).observe(document.body); // a notice above it comes or goes
