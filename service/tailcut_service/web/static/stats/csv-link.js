// A list as a download.

import { h } from "../ui/dom.js";
import { queryString } from "../ui/links.js";

/** Without the byte-order mark, Excel would garble every name that is not ASCII. */
export function csvLink(path, query) {
  const href = `/v1${path}${queryString({ ...query, format: "csv", bom: true })}`;
  return h("a.more", { href, download: "" }, "Download as CSV");
}
