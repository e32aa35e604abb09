// The claims page. Its address holds the filters, and may name a row to unfold.
document.addEventListener("DOMContentLoaded", () => {
  const filters = document.querySelector(".claim-filters");
  if (!filters) return;
  const menus = [...filters.querySelectorAll("select")];
  const rows = [...document.querySelectorAll(".claim")];
  const isFilteredOut = (row) => menus.some(({ name, value }) => value && row.dataset[name] !== value);

  function filter() {
    rows.forEach((row) => (row.hidden = isFilteredOut(row)));
    for (const paper of new Set(rows.map((row) => row.closest("section")))) {
      paper.hidden = !paper.querySelector(".claim:not([hidden])");
    }
    filters.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} claims`;
  }

  function writeAddress() {
    const chosen = menus.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    history.replaceState(null, "", Object.assign(new URL(location), { search: new URLSearchParams(chosen), hash: "" }));
  }

  function readAddress() {
    const asked = new URLSearchParams(location.search);
    for (const menu of menus) {
      menu.selectedIndex = Math.max(0, [...menu.options].findIndex(({ value }) => value === asked.get(menu.name)));
    }
    const row = rows.find(({ id }) => `#${id}` === location.hash);
    if (row && isFilteredOut(row)) menus.forEach((menu) => (menu.value = ""));
    filter();
    if (!row) return;
    row.querySelector("details").open = true;
    row.scrollIntoView({ behavior: "instant" });
  }

  filters.onchange = () => {
    filter();
    writeAddress();
  };
  window.addEventListener("popstate", readAddress);
  readAddress();
});
