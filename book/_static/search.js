// Searches the entries that _extensions/search_index.py writes. It works from disk.
(() => {
  const root = new URL("..", document.currentScript.src);
  const query = (new URLSearchParams(location.search).get("q") ?? "").trim();
  const MOST_RESULTS = 30;
  const GREEK = `alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho
    sigma sigma tau upsilon phi chi psi omega`.split(/\s+/); // in Unicode's order, which has two sigmas
  const ABBREVIATIONS = { fig: "figure", eq: "equation", eqn: "equation", sec: "section", thm: "theorem", prop: "proposition" };

  // One way to write each word, for the query and the book alike. Punctuation becomes a hyphen.
  // Spaces stay as they are, so that a snippet can find its way back to the book's own words.
  function plain(text) {
    return text
      .normalize("NFKD") // parts accents from their letters, and makes digits of subscripts
      .toLowerCase()
      .replace(/\p{M}|['’]s\b|(?<=\\)var/gu, "")
      .replace(/[α-ω]/g, (letter) => `-${GREEK[letter.charCodeAt(0) - "α".charCodeAt(0)]}-`)
      .replaceAll("§", "section")
      .replace(/[^\p{L}\d. ]|(?<!\d)\.|\.(?!\d)|(?<=[a-z])(?=\d)/gu, "-")
      .replace(/\b(fig|eqn?|sec|thm|prop)s?\b/g, (_, short) => ABBREVIATIONS[short])
      .replace(/(?<=\w\w)ies\b/g, "y") // plurals
      .replace(/(?<=\w\w[a-rt-z])s\b/g, "")
      .replace(/(?<=\w{3})our/g, "or") // colour, generalize, centre, labelled, grey, licence
      .replace(/(?<=[iy])z/g, "s")
      .replace(/\Btr(e\b|(?=ed\b|ing\b))/g, "ter")
      .replace(/(?<=\w{3})ll/g, "l")
      .replace(/\bgrey/g, "gray")
      .replace(/\blicenc/g, "licens");
  }

  const isSymbol = (term) => term.replace(/[^\p{L}\d]/gu, "").length < 3;

  // A term is a word or a quoted phrase, with or without its hyphens. It may be the start of a longer
  // word, unless it is a symbol or ends in a number.
  function pattern(term) {
    const parts = term.match(/[^- ]+/g);
    const joined = parts.map((part) => part.replace(/\p{L}(?=.)/gu, "$&-?").replaceAll(".", "\\.")).join("[- ]*");
    return joined + (/\d$/.test(parts.at(-1)) ? "(?!\\.?\\d)" : isSymbol(term) ? "\\b" : "[a-z]*");
  }
  const terms = (query.match(/["“][^"”]+["”]|\S+/g) ?? []).map(plain).filter((term) => /[^- ]/.test(term));
  const fromWordStart = (source) => new RegExp(`(?<![\\w.])${source}`, "g");
  const words = terms.map(pattern).map(fromWordStart);
  const phrase = fromWordStart(terms.map(pattern).join("[- ]*"));
  const count = (expression, text) => text.match(expression)?.length ?? 0;

  // The place that defines a phrase has it for its name: a glossary entry, a page, a section or a
  // function. A symbol is defined in the text of a glossary entry.
  function rank(entry, isTopOfPage) {
    const [title, text] = [entry.title, entry.text].map(plain);
    const names = [entry.title.replace(/^(the|a) |:.*/gi, ""), entry.title.split(".").at(-1)];
    if (isTopOfPage) names.push(entry.page.split("/").at(-1));
    const mentions = count(phrase, text);
    const isDefinedHere = entry.page === "glossary" && mentions && isSymbol(query);
    const named = isDefinedHere || names.map(plain).some((name) => name.match(phrase)?.[0] === name);
    const hasEveryWord = words.every((word) => count(word, `${title} ${text}`));
    if (!named && !hasEveryWord && !count(phrase, `${title} ${text}`)) return 0;
    const standing = entry.page === "glossary" ? 3 : isTopOfPage ? 2 : 1;
    const density = mentions / (mentions + (text.length + 300) / 1000);
    const inTitle = words.filter((word) => count(word, title)).length / words.length;
    return 1 + standing * (100 * named + 10 * count(phrase, title) + density + inTitle / 4);
  }

  // About 40 words from just before the first match, with those that match marked.
  function snippet(title, text) {
    const [written, searched] = [text.split(" "), plain(text)];
    const wordAt = (index) => count(/ /g, searched.slice(0, index));
    const hits = [phrase, ...words].flatMap((expression) => [...searched.matchAll(expression)]);
    const spans = hits.map((hit) => [wordAt(hit.index), wordAt(hit.index + hit[0].length)]);
    const start = !hits.length || spans[0][0] < 14 || count(phrase, plain(title)) ? 0 : spans[0][0] - 10;
    const shown = written.slice(start, start + 40).flatMap((word, i) => {
      const isHit = spans.some(([first, last]) => first <= start + i && start + i <= last);
      return [isHit ? element("mark", word) : word, " "];
    });
    return [start ? "… " : "", ...shown, start + 40 < written.length ? "…" : ""];
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function summary(total) {
    if (total) {
      const cut = total > MOST_RESULTS ? `; these are the first ${MOST_RESULTS}` : "";
      return [`${total} ${total === 1 ? "result" : "results"} for “${query}”${cut}.`];
    }
    const glossary = Object.assign(element("a", "glossary"), { href: new URL("glossary.html", root) });
    return [`No results for “${query}”. Try fewer words, or only the start of a word. The `, glossary, " lists the book’s terms and symbols."];
  }

  window.showSearchResults = (pages) => {
    const found = pages
      .flatMap((entries) => entries.map((entry, i) => ({ ...entry, within: i && entries[0].title, rank: rank(entry, !i) })))
      .filter((entry) => words.length && entry.rank)
      .sort((a, b) => b.rank - a.rank);
    const items = found.slice(0, MOST_RESULTS).map(({ page, id, title, text, within }) => {
      const link = Object.assign(element("a", title), { href: new URL(`${page}.html#${id}`, root) });
      return element("li", link, within ? element("small", ` in ${within}`) : "", element("p", ...snippet(title, text)));
    });
    document.getElementById("search-results").append(element("p", ...summary(found.length)), element("ol", ...items));
  };

  document.addEventListener("DOMContentLoaded", () => {
    if (!query || !document.getElementById("search-results")) return;
    document.querySelectorAll("input[name=q]").forEach((input) => (input.value = query));
    document.head.append(Object.assign(element("script"), { src: new URL("searchindex.js", root) }));
  });
})();
