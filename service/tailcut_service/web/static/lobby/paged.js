// A list that is fetched a page at a time, as the reader asks for more.

import { LARGEST_PAGE, get } from "../api/client.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/toasts.js";

const PAGE = 25;

/** Calls `draw(items, button)` after each page. There is no button once the list has ended. */
export async function paged(path, { query, signal, kept }, draw) {
  const items = [];
  async function load(cursor, limit) {
    const page = await get(path, { ...query, limit, cursor }, signal);
    kept.length = items.push(...page.items);
    const onclick = attempt(() => load(page.next, PAGE));
    draw(items, page.next !== null && h("button.more", { onclick }, "Show more"));
  }
  await load(null, Math.min(LARGEST_PAGE, Math.max(PAGE, kept.length ?? 0)));
}
