// Signed notes and Merkle proofs, checked with WebCrypto. docs/transparency.md has the formats.

const utf8 = (text) => new TextEncoder().encode(text);
const fromBase64 = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
const fromHex = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

async function sha256(...parts) {
  const joined = Uint8Array.from(parts.flatMap((part) => [...part]));
  return new Uint8Array(await crypto.subtle.digest("SHA-256", joined));
}

export const digestOf = async (text) => hex(await sha256(utf8(text)));

/** Rejects in a browser without Ed25519, and on a page that is served over plain HTTP. */
export async function importKey(text) {
  const [, name, id, typed] = text.match(/^([^+]+)\+([0-9a-f]{8})\+(.+)$/);
  const raw = fromBase64(typed).slice(1);
  return { name, id, key: await crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]) };
}

/** The lines of a note that the key has signed, or else null. */
export async function signedLines(note, { name, id, key }) {
  const end = note.lastIndexOf("\n\n");
  const text = note.slice(0, end + 1);
  for (const line of note.slice(end + 2).split("\n")) {
    const [, signer, encoded] = line.split(" ");
    const bytes = signer === name && fromBase64(encoded);
    if (bytes && hex(bytes.slice(0, 4)) === id) {
      const good = await crypto.subtle.verify("Ed25519", key, bytes.slice(4), utf8(text));
      return good ? text.split("\n") : null;
    }
  }
  return null;
}

/** The entry's number, if the tlog-proof shows it in a checkpoint that the key has signed. */
export async function provenNumber(entry, proof, key) {
  const [, index, path, note] = proof.match(/^.*\n(?:extra .*\n)?index (\d+)\n((?:.+\n)*)\n([^]*)$/);
  const [origin, size, root] = (await signedLines(note, key)) ?? [];
  if (origin !== key.name || Number(index) >= Number(size)) return null;
  const siblings = path.split("\n").filter(Boolean).map(fromBase64);
  let hash = await sha256([0], utf8(entry));
  for (let [node, last] = [Number(index), size - 1]; last > 0;) {
    // The last node of a row may have no sibling, and then moves up as it is.
    if (node % 2) hash = await sha256([1], siblings.shift(), hash);
    else if (node < last) hash = await sha256([1], hash, siblings.shift());
    [node, last] = [Math.floor(node / 2), Math.floor(last / 2)];
  }
  return !siblings.length && hex(hash) === hex(fromBase64(root)) ? Number(index) : null;
}

const sorted = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Whether the seed is the one committed to, and every hash follows from it and the records. */
export async function chainHolds({ id, records }) {
  const seed = fromHex(records.at(-1).event.seed);
  if (hex(await sha256(seed)) !== records[0].event.commitment) return false;
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", seed, algorithm, false, ["sign"]);
  const follows = async ({ at, event, version, hash }, place) => {
    const message =
      (records[place - 1]?.hash ?? id) + JSON.stringify({ at, event, version }, sorted);
    return hex(new Uint8Array(await crypto.subtle.sign("HMAC", key, utf8(message)))) === hash;
  };
  return (await Promise.all(records.map(follows))).every(Boolean);
}
