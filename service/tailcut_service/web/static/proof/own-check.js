// What this browser can check of an ended game for itself.

import { get } from "../api/client.js";
import { serverKey } from "../ui/stored.js";
import { count } from "../ui/words.js";
import { chainHolds, digestOf, importKey, provenNumber, signedLines } from "./notes.js";
import { currentKey, receiptsFor } from "./receipts.js";

const MALFORMED = { ok: false, text: "The server’s export or its proof is malformed." };

/** Resolves to `{ ok, text }` for each check. `ok` is null for one that could not be made. */
export async function ownCheck(ended, signal) {
  const [keyText, exported] = await Promise.all([
    currentKey(signal),
    get(`/games/${ended.id}/export`, { proof: true }, signal),
  ]);
  const keys = await Promise.all([keyText, serverKey.get()].map(importKey)).catch(() => null);
  if (!keys) {
    const text =
      "Nothing: checking signatures takes a newer browser, and a page served over HTTPS.";
    return [{ ok: null, text }];
  }
  const checks = [chain(ended, exported), logged(exported, keys[0]), receipts(exported, keys)];
  const changed = keyText !== serverKey.get() && {
    ok: null,
    text: "The server’s key is not the one that this browser first saw. Ask its operator why.",
  };
  return [...(await Promise.all(checks.map((it) => it.catch(() => MALFORMED)))), changed].filter(
    Boolean,
  );
}

async function chain(ended, exported) {
  const same = exported.id === ended.id && exported.records.at(-1).hash === ended.hash;
  return same && (await chainHolds(exported))
    ? { ok: true, text: "Every record is unchanged since its hash was made." }
    : { ok: false, text: "The records do not match their hashes." };
}

async function logged({ id, records, proof }, key) {
  const game = records[0].event.visibility === "public" ? id : `sha256:${await digestOf(id)}`;
  const { version, hash } = records.at(-1);
  for (const kind of ["ended", "imported"]) {
    const number = await provenNumber(`${kind} ${game} ${version} ${hash}\n`, proof, key);
    if (number === null) continue;
    const elsewhere = kind === "imported" ? " It was not played here, but imported." : "";
    const text = `The server has signed this game, as entry ${number} of its public log.${elsewhere}`;
    return { ok: true, text };
  }
  return { ok: false, text: "This is not the game that the server signed in its public log." };
}

async function receipts({ id, records }, keys) {
  const notes = receiptsFor(id);
  if (!notes.length) return { ok: null, text: "This browser holds no receipts for this game." };
  for (const note of notes) {
    const lines = (await signedLines(note, keys[0])) ?? (await signedLines(note, keys[1]));
    if (!lines)
      return { ok: null, text: "Your receipts are not signed with a key that this browser knows." };
    const [game, version, hash] = lines[2].split(" ");
    if (game !== id || records[version - 1]?.hash !== hash) {
      const text = `You hold a signed receipt for a different record ${version}: the game was rewritten.`;
      return { ok: false, text, receipt: note };
    }
  }
  const text = `The game agrees with the ${count(notes.length, "signed receipt")} for your moves.`;
  return { ok: true, text, receipt: notes.at(-1) };
}
