import type { Answer, Reply, Request } from '../api/index';

/** The model's side: the test's reply, and ahead of it the answers with which `tool` makes its call. */
export class Model {
  own: Answer[] = [];
  #reply: Reply = [];
  #used = 0;

  set(reply: Reply): void {
    if (typeof reply !== 'function' && !Array.isArray(reply))
      throw new TypeError(
        'the reply for "model" must be a function or a list. For one request, put its answer in square brackets.',
      );
    [this.#reply, this.#used] = [reply, 0];
  }

  answer(request: Request): Answer | PromiseLike<Answer> {
    const own = this.own.shift();
    if (own) return own;
    const [reply, index] = [this.#reply, this.#used++];
    const item = typeof reply === 'function' ? reply : reply[index];
    if (item === undefined)
      throw new Error(
        `the list for "model" ran out at request ${index + 1}. Add an answer, or fix the extension.`,
      );
    return typeof item === 'function' ? item(request, index) : item;
  }
}
