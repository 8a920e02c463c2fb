// A list that is fetched a page at a time, as the reader asks for more.

import { get } from "../api/client.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/notices.js";

const PAGE = 25;

/** Calls `draw(items, button)` after each page. There is no button once the list has ended. */
export async function paged(path, query, signal, draw) {
  const items = [];
  async function load(cursor) {
    const page = await get(path, { ...query, limit: PAGE, cursor }, signal);
    items.push(...page.items);
    const onclick = attempt(() => load(page.next));
    draw(items, page.next !== null && h("button.more", { onclick }, "Show more"));
  }
  await load(null);
}
