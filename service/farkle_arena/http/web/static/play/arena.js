// Calls to the arena. None of them stores anything, so any may be made again.
const TIMEOUT_MS = 20_000;

/** A call that failed. `status` is 0 if the arena gave no answer of its own. */
export class Failure extends Error {
  constructor(problem) {
    super(problem?.detail ?? "The arena did not answer.");
    this.status = problem?.status ?? 0;
    this.errors = problem?.errors ?? {};
  }
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  const reply = await request(path, { method: "POST", headers, body: JSON.stringify(body), timeoutMs: TIMEOUT_MS });
  if (!reply.ok) throw new Failure(reply.json);
  return reply;
}

/** Calls a route of the API, and returns its JSON. */
export async function ask(route, body) {
  const { json } = await post(`/v1/${route}`, body);
  if (!json) throw new Failure(); // A captive portal answers 200 with a page of its own.
  return json;
}

/** A part of the page, as the server renders it. */
export async function rendered(part, body) {
  const holder = document.createElement("template");
  holder.innerHTML = (await post(`/play/${part}`, body)).text;
  return holder.content;
}
