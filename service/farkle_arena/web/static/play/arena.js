// Calls to the arena. None of them stores anything, so any may be made again.
const PATIENCE_MS = 20000;

/** A call that failed. `status` is 0 if the arena gave no answer of its own. */
export class Failure extends Error {
  constructor(problem) {
    super(problem?.detail ?? "The arena did not answer.");
    this.status = problem?.status ?? 0;
    this.errors = problem?.errors ?? {};
  }
}

async function post(path, body, read) {
  let problem;
  try {
    const reply = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: timeoutSignal(PATIENCE_MS),
    });
    if (reply.ok) return await read(reply);
    problem = await reply.json();
  } catch {
    // No connection, or a proxy's own page.
  }
  throw new Failure(problem);
}

export const ask = (route, body) => post(`/v1/${route}`, body, (reply) => reply.json());

/** A part of the page, as the server draws it. */
export async function drawn(part, body) {
  const holder = document.createElement("template");
  holder.innerHTML = await post(`/play/${part}`, body, (reply) => reply.text());
  return holder.content;
}
