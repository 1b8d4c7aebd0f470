import { EventEmitter, once } from 'node:events';
import type { BrowserContext, CDPSession, Dialog, Page } from 'playwright-core';
import { remember } from '../../base/remember';
import { asksForSecret } from '../../record/prompts';

/** What a call gives in place of its answer, when a dialog stops the page. */
export const STOPPED = Symbol('stopped');

/** The pages of one flow. A person looks at the newest, and a dialog stops that until it is answered. */
export class Tabs {
  dialog: Dialog | undefined;
  private readonly sessions = new WeakMap<Page, Promise<CDPSession>>();
  private readonly dialogs = new EventEmitter().setMaxListeners(0);

  /** No call to a page takes longer than `limitMs`, or outlasts `signal`. */
  constructor(
    readonly context: BrowserContext,
    private readonly limitMs: number,
    private readonly signal: AbortSignal,
  ) {
    context.on('dialog', (dialog) => {
      this.dialog = dialog;
      this.dialogs.emit('opened');
    });
  }

  get page(): Page {
    const page = this.context.pages().at(-1);
    if (!page) throw new Error('the page has been closed.');
    return page;
  }

  /** The words of the open dialog, if they ask for a password. */
  get passwordPrompt(): string | undefined {
    const line = this.dialog?.type() === 'prompt' ? this.dialog.message().trim() : '';
    return asksForSecret({ line, open: true }) ? line : undefined;
  }

  session(page = this.page): Promise<CDPSession> {
    return remember(this.sessions, page, () => this.context.newCDPSession(page));
  }

  /** Calls the page, unless a dialog stops that. */
  async ask<T>(call: (page: Page) => Promise<T>): Promise<T | typeof STOPPED> {
    if (this.dialog) return STOPPED;
    const done = new AbortController();
    const timer = setTimeout(() => done.abort(), this.limitMs);
    const stopped = once(this.dialogs, 'opened', {
      signal: AbortSignal.any([done.signal, this.signal]),
    }).then(
      (): typeof STOPPED => STOPPED,
      () => Promise.reject(new Error(`the page did not respond within ${this.limitMs} ms. Fix the hang.`)),
    );
    try {
      return await Promise.race([stopped, Promise.resolve().then(() => call(this.page))]);
    } finally {
      clearTimeout(timer);
      done.abort();
    }
  }
}
