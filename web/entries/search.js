// The book's ordinary search. Pagefind finds the sections, and the glossary leads the way.
import { address, button, counted, element, link, make, prose, settings } from "../common/page.js";
import "../search/search.css";

const AT_ONCE = 8;
const QUESTION = /^(?:what (?:is|are)|how do(?:es)?) (?:an? |the )?(.+?)(?: work)?\??$/i; // around a term
let loading;
const load = () => {
  const glossary = fetch(address(`${settings.search}names.json`)).then((response) => response.json());
  return Promise.all([import(address(`${settings.search}pagefind.js`)), glossary]);
};

// The book writes "tokenization" and "normalisation", and a reader may write either.
const spellings = (query) => {
  const respelt = (from, to) => query.replace(new RegExp(`(?<=\\w{3})i${from}(?=e|ing|ation)`, "gi"), `i${to}`);
  return [...new Set([query, respelt("s", "z"), respelt("z", "s")])];
};

// Without capitals, marks, plurals or that difference of spelling, and between spaces.
const plain = (term) => {
  const words = term.toLowerCase().replace(/iz(?=e|ing|ation)/g, "is").match(/[\p{L}\p{N}]+/gu) ?? [];
  return ` ${words.map((word) => word.replace(/(?<=..[^s])s$/, "")).join(" ")} `;
};

// The entries whose term is the query. Or else those whose term begins with it.
const named = (query, entries) => {
  const asked = plain(query);
  const fitting = (fits) => entries.filter(({ terms }) => terms.map(plain).some(fits));
  const same = [...fitting((term) => term === asked), ...entries.filter(({ name, terms }) => !terms.length && name === query)];
  const found = same.length ? same : fitting((term) => term.startsWith(asked));
  return found.filter((one, n) => found.findIndex(({ name }) => name === one.name) === n).slice(0, 2);
};

// Pagefind's excerpt is HTML. Only its text and its marks are taken.
const excerpt = ({ excerpt: html, content }) => {
  const { childNodes, textContent } = new DOMParser().parseFromString(html, "text/html").body;
  const parts = [...childNodes].map((node) => (node.nodeName === "MARK" ? element("mark", "", node.textContent) : node.textContent));
  return [content.startsWith(textContent) ? "" : "… ", ...parts, /[.?!]$/.test(textContent) ? "" : " …"];
};

const entry = ({ link: path, title, book }, ...text) =>
  element("li", "", link(title, path), element("small", "", book), element("p", "", ...text));

const find = async (typed) => {
  const query = (typed.match(QUESTION)?.[1] ?? typed).replace(/\p{S}/gu, " "); // Pagefind indexes no signs
  const [pagefind, names] = await (loading ??= load());
  const within = async (part) => {
    const searches = await Promise.all(spellings(query).map((one) => pagefind.search(one, { filters: { part } })));
    return searches.flatMap(({ results }) => results).sort((a, b) => b.score - a.score);
  };
  const hits = [...(await within("chapters")), ...(await within("exercises"))];
  return [named(query, names), hits.filter(({ id }, n) => hits.findIndex((other) => other.id === id) === n)];
};

const attach = (form, holder) => {
  const field = form.querySelector("input");
  const [status, list] = [make("p", { "aria-live": "polite" }), element("ol")];
  const more = button("More results", () => {});
  holder.append(status, list, more);
  more.hidden = true;

  const search = async () => {
    const query = field.value.trim();
    const [first, hits] = query ? await find(query) : [[], []];
    const total = hits.length;
    const next = async () => {
      const pages = await Promise.all(hits.splice(0, AT_ONCE).map((hit) => hit.data()));
      const fresh = pages.filter(({ meta }) => !first.some((one) => one.link === meta.link));
      return fresh.map((page) => entry(page.meta, ...excerpt(page)));
    };
    const items = [...first.map((one) => entry(one, element("b", "", `${one.name}. `), ...prose(one.text))), ...(await next())];
    if (query !== field.value.trim()) return;
    list.replaceChildren(...items);
    const none = `Nothing was found for “${query}”. Try fewer words, or another spelling.`;
    status.textContent = query && (items.length ? `${counted(Math.max(total, items.length), "section")} for “${query}”` : none);
    more.hidden = !hits.length;
    more.onclick = async () => {
      const added = await next();
      list.append(...added);
      added[0]?.querySelector("a").focus();
      more.hidden = !hits.length;
    };
  };
  const searchOrSay = () => search().catch(() => {
    loading = undefined;
    const fromDisk = "The search needs the site to come from a server: run make serve.";
    status.textContent = location.protocol === "file:" ? fromDisk : "The search could not be loaded. Check your connection, and reload the page.";
  });
  field.addEventListener("input", searchOrSay);
  return searchOrSay;
};

const dialog = document.getElementById("pst-search-dialog");
const inDialog = dialog.appendChild(element("div", "ttv-live ttv-found"));
attach(dialog.querySelector("form"), inDialog);
inDialog.addEventListener("click", ({ target }) => target.closest("a") && dialog.close());

// Enter leads to the page of results, which has an address that can be shared.
const onPage = document.getElementById("search-results");
if (onPage) {
  const form = document.querySelector("main form.bd-search");
  form.querySelector("input").value = new URLSearchParams(location.search).get("q") ?? "";
  onPage.className = "ttv-live ttv-found";
  attach(form, onPage)();
}
