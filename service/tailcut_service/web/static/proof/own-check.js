// What this browser can check of a game for itself.

import { get } from "../api/client.js";
import { serverKey } from "../ui/stored.js";
import { count } from "../ui/words.js";
import { compare } from "./comparison.js";
import { chainHolds, digestOf, importKey, provenNumber, signedLines } from "./notes.js";
import { logInfo, receiptsFor } from "./receipts.js";
import { recordFor } from "./record.js";

const MALFORMED = { ok: false, text: "The server’s export or its proof is malformed." };

/**
 * Resolves to the server's `key`, and `{ ok, text }` for each of the `checks`. `ok` is null for one
 * that could not be made, or that found only a `doubt`.
 */
export async function ownCheck(ended, ruleset, signal) {
  const [log, exported] = await Promise.all([
    logInfo(signal),
    get(`/games/${ended.id}/export`, { proof: true }, signal),
  ]);
  const keys = await keysOf(log);
  const text = isSecureContext
    ? "This browser is too old to check hashes and signatures. The command below checks them."
    : "A browser checks hashes and signatures only on a page served over HTTPS. The command below checks them.";
  const signed = keys
    ? [chain(ended, exported), logged(exported, keys[0]), receipts(exported, keys, log)]
    : [Promise.resolve({ ok: null, text, receipt: receiptsFor(ended.id).at(-1) })];
  const checks = [asRecorded(ended.id, exported, ruleset), ...signed];
  const made = await Promise.all(checks.map((it) => it.catch(() => MALFORMED)));
  return { key: log.key, checks: [...made.flat(), ...keyChange(log)] };
}

/** The present key first, or null in a browser that cannot check signatures. */
function keysOf({ key, retired_keys }) {
  const all = [key, serverKey.get(), ...retired_keys.map((it) => it.key)];
  return Promise.all([...new Set(all)].map(importKey)).catch(() => null);
}

function keyChange({ key, retired_keys }) {
  if (key === serverKey.get()) return [];
  const retired = retired_keys.find((it) => it.key === serverKey.get());
  const text = retired
    ? `The operator has replaced the key that this browser first saw, and gave the reason “${retired.reason}”.`
    : "The server’s key is not the one that this browser first saw. Ask its operator why.";
  return [{ ok: null, text }];
}

const nameInLog = async (id, visibility) =>
  visibility === "public" ? id : `sha256:${await digestOf(id)}`;

/** Whether a proof shows a game's start in the log, or null if this browser cannot tell. */
export async function provesStart(proof, { id, visibility }, signal) {
  const keys = await keysOf(await logInfo(signal));
  if (!keys) return null;
  const entry = atob(proof.match(/^extra (.*)$/m)[1]);
  if (!entry.startsWith(`started ${await nameInLog(id, visibility)} `)) return false;
  const numbers = await Promise.all(keys.map((key) => provenNumber(entry, proof, key)));
  return numbers.some((number) => number !== null);
}

async function asRecorded(id, { records }, ruleset) {
  const record = recordFor(id);
  if (!record) return [];
  const { differences, doubt, matched } = compare(record, records, ruleset);
  const found = differences.map((text) => ({ ok: false, text }));
  if (doubt) found.push({ ok: null, doubt: true, text: doubt });
  const text = `The game has the cards that you saw here, and the ${count(matched, "move")} that you sent.`;
  return found.length ? found : [{ ok: true, text }];
}

async function chain(ended, exported) {
  const same = exported.id === ended.id && exported.records.at(-1).hash === ended.hash;
  return same && (await chainHolds(exported))
    ? { ok: true, text: "Every record is unchanged since its hash was made." }
    : { ok: false, text: "The records do not match their hashes." };
}

async function logged({ id, records, proof }, key) {
  const game = await nameInLog(id, records[0].event.visibility);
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

async function receipts({ id, records }, keys, { retired_keys }) {
  const notes = receiptsFor(id);
  if (!notes.length) return { ok: null, text: "This browser holds no receipts for this game." };
  for (const note of notes) {
    const lines = (await Promise.all(keys.map((key) => signedLines(note, key)))).find(Boolean);
    if (!lines)
      return { ok: null, text: "Your receipts are not signed with a key that this browser knows." };
    const [game, version, hash] = lines[2].split(" ");
    if (game !== id || records[version - 1]?.hash !== hash) {
      const retired = retired_keys.find(({ key }) => key.startsWith(`${lines[1]}+`));
      const why = retired
        ? `, from a key that the operator has since retired with the reason “${retired.reason}”`
        : ": the game was rewritten";
      const text = `You hold a signed receipt for a different record ${version}${why}.`;
      return { ok: false, text, receipt: note };
    }
  }
  const text = `The game agrees with the ${count(notes.length, "signed receipt")} for your moves.`;
  return { ok: true, text, receipt: notes.at(-1) };
}
