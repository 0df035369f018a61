// Finds links within the wiki that lead nowhere, as many pages at a time as one call has room for.

import { Filter, context, pages, plugin } from "./.wikicell/wikicell.js";

const PAGES_AT_ONCE = 25;
/** The most that the host hands out at a time. */
const WINDOW = 1000;
/** Half of the default CPU budget, which leaves time to finish a batch. */
const SCAN_MILLISECONDS = 1000;
const FRAME = '{"totalPages":4294967295,"pages":[],"nextOffset":4294967295}'.length;

export const { describe, call } = plugin({
  name: "broken-links",
  version: "0.1.0",
  description: "Finds links to pages and files that are missing",
  tools: {
    find_broken_links: {
      description:
        "List pages with links to missing pages or files. A target that you may not read looks missing. Other sites are not checked. Call again with nextOffset until there is none, even after an empty list.",
      capabilities: ["pages"],
      arguments: {
        path: { type: "string", description: "Only check pages under this path." },
        locale: { type: "string" },
        offset: { type: "integer", minimum: 0, maximum: 2 ** 31, default: 0 },
      },
      run: findBrokenLinks,
    },
  },
});

function findBrokenLinks({ path, locale, offset }) {
  const filter = new Filter();
  if (path) filter.under(path);
  if (locale) filter.locales([locale]);
  const deadline = Date.now() + SCAN_MILLISECONDS;
  const found = [];
  let room = context.resultBudget() - FRAME;
  for (;;) {
    const batch = pages.listPages(filter, "path", { offset, limit: PAGES_AT_ONCE });
    const answer = (nextOffset) => ({ totalPages: batch.total, pages: found, nextOffset });
    const broken = brokenLinksOn(batch.pages.map((page) => page.id));
    for (const { id, url } of batch.pages) {
      if (broken.has(id)) {
        const entry = { url, links: [...broken.get(id)] };
        if (size(entry) > room && found.length > 0) return answer(offset);
        // Paging must get past a page that is too large by itself.
        found.push(cutToFit(entry, room));
        room -= size(found.at(-1));
      }
      offset += 1;
    }
    if (offset >= batch.total) return answer();
    if (Date.now() > deadline) return answer(offset);
  }
}

/** Maps a page's id to the set of its broken links, as they are written. */
function brokenLinksOn(ids) {
  const broken = new Map();
  for (let offset = 0; ; offset += WINDOW) {
    const { total, links } = pages.links(ids, { offset, limit: WINDOW });
    for (const { source, href, isExternal, url } of links) {
      if (!isExternal && !url) broken.set(source, (broken.get(source) ?? new Set()).add(href));
    }
    if (offset + WINDOW >= total) return broken;
  }
}

function cutToFit({ url, links }, room) {
  for (let kept = links.length; ; kept = Math.floor(kept / 2)) {
    const entry = { url, links: links.slice(0, kept), moreLinks: links.length - kept || undefined };
    if (kept === 0 || size(entry) <= room) return entry;
  }
}

/** With the comma that follows it. */
function size(entry) {
  return JSON.stringify(entry).length + 1;
}
