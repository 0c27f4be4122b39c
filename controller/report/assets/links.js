// Links within the page. Back returns to the link that was followed, at its place on the screen.

function startLinks() {
  const links = [...document.querySelectorAll('a[href^="#"]')];

  function follow(hash) {
    const asked = new URLSearchParams(hash.slice(1));
    const t = Number.parseFloat(asked.get("t"));
    if (Number.isFinite(t)) return player.open(t, asked.get("bank"), asked.get("person"));
    const section = document.getElementById(hash.slice(1));
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
  }

  // By the link and not by the page's offset, since another bank gives the playback another height.
  function returnTo({ link, top }) {
    links[link]?.focus({ preventScroll: true });
    scrollBy(0, links[link]?.getBoundingClientRect().top - top);
  }

  links.forEach((link, index) => link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // for another tab or window
    event.preventDefault();
    history.scrollRestoration = "manual";
    history.replaceState({ link: index, top: link.getBoundingClientRect().top }, "");
    history.pushState(null, "", link.hash);
    history.scrollRestoration = "auto"; // each entry of the history has its own setting
    follow(link.hash);
  }));
  addEventListener("popstate", ({ state }) => (state ? returnTo(state) : follow(location.hash)));
  follow(location.hash);
  if (history.state) returnTo(history.state); // after a reload
}

startLinks();
