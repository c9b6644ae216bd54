// Answers on their way to the server. Each stays in this browser until the server has it, and may be sent many times:
// its key makes every sending after the first harmless.

const LONGEST_WAIT = 15_000;

const newKey = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** Whether no later try could succeed. Anything else, from a lost connection to a paused study, may pass. */
const isFinal = (error) => error.status === 400 || (error.status === 409 && !error.details.state);

export class Outbox {
  entries;
  error = null; // why the first entry is held up
  #prefix;
  #handlers;
  #busy = false;
  #stale = true;
  #failures = 0;
  #timer;

  /** `handlers`: send(entry) and refresh() call the server; received(reply), refused(entry, error) and changed() hear back. */
  constructor(store, handlers) {
    this.#prefix = `${store}:outbox:`;
    this.#handlers = handlers;
    // An item for each entry, so that two tabs never write over each other.
    this.entries = Object.entries(localStorage)
      .filter(([name]) => name.startsWith(this.#prefix))
      .map(([, text]) => JSON.parse(text))
      .sort((a, b) => a.time - b.time);
    addEventListener("online", () => this.flush());
  }

  add(fields) {
    const entry = { ...fields, key: newKey(), time: Math.max(Date.now(), (this.entries.at(-1)?.time ?? 0) + 1) };
    localStorage.setItem(this.#prefix + entry.key, JSON.stringify(entry));
    this.entries.push(entry);
    this.flush();
  }

  /** Give up on the entry that is held up. */
  discard() {
    if (this.#busy || !this.entries.length) return;
    this.#removeFirst();
    this.refresh();
  }

  /** Ask the server where things stand, once everything is sent. */
  refresh() {
    this.#stale = true;
    this.flush();
  }

  async flush() {
    if (this.#busy) return;
    this.#busy = true;
    clearTimeout(this.#timer);
    try {
      while (this.entries.length || this.#stale) {
        await this.#step();
        [this.error, this.#failures] = [null, 0];
        this.#handlers.changed();
      }
    } catch (error) {
      this.error = error;
      this.#timer = setTimeout(() => this.flush(), Math.min(LONGEST_WAIT, 500 * 2 ** this.#failures++));
      this.#handlers.changed();
    } finally {
      this.#busy = false;
    }
  }

  async #step() {
    const [entry] = this.entries;
    // A retry is no sign of a person, so it must not keep an idle session alive.
    const options = { poll: this.#failures > 0, signal: AbortSignal.timeout(LONGEST_WAIT) };
    try {
      const reply = await (entry ? this.#handlers.send(entry, options) : this.#handlers.refresh(options));
      if (!reply) throw Object.assign(new Error("The reply was cut short."), { status: 0 });
      if (entry) this.#removeFirst();
      this.#stale = false;
      this.#handlers.received(reply);
    } catch (error) {
      if (!entry || !isFinal(error)) throw error;
      this.#handlers.refused(entry, error);
      // It stays in place until the fresh queue is here, so that its pair does not flash up again.
      const reply = await this.#handlers.refresh(options);
      this.#removeFirst();
      this.#handlers.received(reply);
    }
  }

  #removeFirst() {
    localStorage.removeItem(this.#prefix + this.entries.shift().key);
  }
}
