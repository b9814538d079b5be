// The list of a page's contents follows the reader, and gets out of the way on a phone.
addEventListener("DOMContentLoaded", () => {
  const links = [...document.querySelectorAll("#pst-page-toc-nav a")];
  const hasBegun = (link) =>
    document.getElementById(decodeURIComponent(link.hash.slice(1)))?.getBoundingClientRect().top < 0.35 * innerHeight;

  // The theme notices a heading only as it passes, so it misses a jump or a scroll back.
  const follow = () => {
    const current = links.findLast(hasBegun);
    for (const link of links) {
      link.classList.toggle("active", link === current);
      link.ariaCurrent = link === current ? "true" : null;
      link.parentElement.classList.toggle("active", link.parentElement.contains(current));
    }
  };
  let timer;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(follow, 50);
  });
  for (const link of links) link.addEventListener("click", () => link.closest("dialog")?.close());
});
