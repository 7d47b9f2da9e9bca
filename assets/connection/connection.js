// Every request of the page goes through here. One that fails or falls silent is held until the
// server answers again, and is then repeated under the same key, so that callbacks/retries.py can
// do its work once. Callers see only a slow reply.
window.ahb = window.ahb || {};

(() => {
  const SILENCE_MS = 3000; // then the server is asked whether it is working on the request
  const PAUSE_MS = 1000;
  const PROBE_MS = { first: 5000, longest: 30_000 };
  const MOST_TRIES = 5; // each after a sign of life, so the request itself must be at fault
  const HELD = [401, 502, 503, 504]; // the passcode has changed; a proxy cannot reach AHB

  const plainFetch = window.fetch.bind(window);
  const pause = (ms) => new Promise((later) => setTimeout(later, ms));
  const newKey = () =>
    Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const nothing = () => new Response(null, { status: 204 });

  const lanes = new Map();
  const pending = new Set();
  let outage = null; // a promise of its end
  let backlog = Promise.resolve(); // ends when the writes that were held have been sent again

  // "working" on the request with this key, "idle", "locked" by the passcode, or "unreachable".
  async function probe(key, patience = PROBE_MS.first) {
    try {
      const answer = await plainFetch(`/api/requests/${key}`, { signal: AbortSignal.timeout(patience) });
      if (answer.status === 401) return "locked";
      return (await answer.json()).working ? "working" : "idle";
    } catch {
      return "unreachable";
    }
  }

  async function outlast(state) {
    let patience = PROBE_MS.first;
    while (state !== "idle") {
      ahb.showConnection(state);
      await pause(PAUSE_MS);
      const began = performance.now();
      state = await probe(newKey(), patience);
      if (performance.now() - began >= patience) patience = Math.min(2 * patience, PROBE_MS.longest);
    }
    outage = null;
    ahb.showConnection("back");
  }

  async function check(key) {
    const state = await probe(key);
    if (state === "locked" || state === "unreachable") outage ??= outlast(state);
    return state;
  }

  // One try. It gives null if no whole reply came.
  async function attempt({ send, key, headers, signal, silence }) {
    const stop = new AbortController();
    let heard = performance.now();
    (async () => {
      const isSilent = () => !stop.signal.aborted && performance.now() - heard >= silence;
      while (!stop.signal.aborted) {
        await pause(PAUSE_MS);
        if (!isSilent()) continue;
        const state = await check(key);
        if (state === "working") heard = performance.now();
        // The reply may be just behind, or the server only busy. But not for ever: a browser has
        // few connections, and the probes need one.
        await pause(state === "unreachable" ? PROBE_MS.first : PAUSE_MS);
        if (isSilent()) stop.abort();
      }
    })();
    try {
      const progressed = () => (heard = performance.now());
      const reply = await send({ headers, signal: AbortSignal.any([signal, stop.signal]), progressed });
      return HELD.includes(reply.status) ? null : reply;
    } catch {
      return null;
    } finally {
      stop.abort();
    }
  }

  // Requests leave at once, but those that an outage holds keep their order: each follows the
  // writes before it.
  function inTurn(request) {
    const turn = backlog.then(async () => {
      await outage;
      return request.signal.aborted || request.isReplaced() ? null : attempt(request);
    });
    if (outage && request.writes) backlog = turn.then(() => {});
    return turn;
  }

  async function persist(request) {
    const { signal, isReplaced } = request;
    for (let tries = 1; ; tries += 1) {
      // A request made as the page closes cannot wait for its turn.
      const reply = await (tries === 1 && request.urgent ? attempt(request) : inTurn(request));
      signal.throwIfAborted();
      if (reply) return reply;
      if (isReplaced()) return nothing();
      if (tries === MOST_TRIES) throw new TypeError("AHB answers, but this request keeps failing.");
      if (tries > 1) await pause(PAUSE_MS);
      while (!outage && (await check(request.key)) === "working") await pause(PAUSE_MS);
      request.silence *= 2;
      request.headers["X-Retry"] = String(tries);
    }
  }

  // `send({headers, signal, progressed})` makes one try, and gives the whole Response.
  // Of the requests in one `lane` only the latest counts: an earlier one may get an empty 204.
  async function deliver(send, { lane: name, signal, writes, holdsInput = writes, urgent, grace = 0 } = {}) {
    const key = newKey();
    const request = { send, key, writes, holdsInput, urgent, headers: { "Idempotency-Key": key } };
    Object.assign(request, { signal: signal ?? new AbortController().signal, silence: SILENCE_MS + grace });
    const lane = lanes.get(name) ?? { id: newKey(), asked: 0, answered: 0 };
    const number = (lane.asked += 1);
    request.isReplaced = () => number < lane.asked;
    if (name) {
      lanes.set(name, lane);
      request.headers["X-Lane"] = `${lane.id} ${number}`;
    }
    const aborted = new Promise((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason)));
    pending.add(request);
    try {
      const reply = await Promise.race([persist(request), aborted]);
      if (number < lane.answered) return nothing();
      lane.answered = number;
      return reply;
    } finally {
      pending.delete(request);
    }
  }

  // Reads the body too, since a connection can break or stall halfway through it.
  const sender = (address, options) => async ({ headers, signal, progressed }) => {
    const all = new Headers([...new Headers(options.headers), ...Object.entries(headers)]);
    const reply = await plainFetch(address, { ...options, headers: all, signal });
    const [reader, chunks] = [reply.body?.getReader(), []];
    for (let read; (read = await reader?.read())?.value; progressed()) chunks.push(read.value);
    const start = (body) => {
      for (const chunk of chunks) body.enqueue(chunk);
      body.close();
    };
    return new Response(chunks.length ? new ReadableStream({ start }) : null, reply);
  };

  // As the browser's own, and `options` may hold those of `deliver`.
  function request(address, options = {}) {
    const writes = (options.method ?? "GET").toUpperCase() !== "GET";
    return deliver(sender(address, options), { writes, urgent: options.keepalive, ...options });
  }

  window.fetch = (address, options) => {
    const url = address instanceof Request ? null : new URL(address, location.href);
    if (url?.origin !== location.origin || url.protocol === "blob:") return plainFetch(address, options);
    return (ahb.isCallback(url) ? ahb.sendCallback : request)(address, options);
  };

  const holdsInput = () => [...pending].some((each) => each.holdsInput);
  addEventListener("beforeunload", (event) => outage && holdsInput() && event.preventDefault());

  ahb.connection = { deliver, request, nothing, holdsInput };
})();
