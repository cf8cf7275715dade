// A picture of a world from above, which follows its attempt while it is in sight.

import { make } from "./elements.js";
import { address, say } from "./server.js";

export class Plan {
  element = make(".plan");
  #wanted = null;
  #shown;
  #isLoading = false;
  #isInSight = false;

  constructor() {
    const observer = new IntersectionObserver((entries) => {
      this.#isInSight = entries.at(-1).isIntersecting;
      this.#load();
    });
    observer.observe(this.element);
  }

  /** @param {{attempt: ?string, revision?: number, trouble?: ?string}} trainee */
  follow({ attempt, revision, trouble }) {
    this.#wanted = trouble ? false : attempt && address(`attempts/${attempt}/plan.svg?revision=${revision}`);
    this.#load();
  }

  /** The old picture stays until the new one is ready, or it would flicker. */
  async #load() {
    if (this.#isLoading || !this.#isInSight || this.#shown === this.#wanted) return;
    this.#shown = this.#wanted;
    if (!this.#wanted) return this.element.replaceChildren(make("span", {}, say(this.#wanted === false ? "trouble" : "no-attempt")));
    this.#isLoading = true;
    const picture = make("img", { src: this.#wanted, alt: say("plan") });
    await picture.decode().then(() => this.element.replaceChildren(picture), () => (this.#shown = undefined));
    this.#isLoading = false;
  }
}
