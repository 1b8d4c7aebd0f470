import type { Page } from 'playwright-core';
import { messageOf } from '../../base/display';
import type { Action } from '../../model/action-schema';
import type { Uncaught } from '../../model/run';
import { isListening } from '../../os/claimed-port';
import { hostOf, portOf } from '../../peers/proxy/addresses';
import type { Filming } from '../flow/log';
import type { Outcome, Surface, SurfaceSite } from '../flow/surface';
import { newContext } from './context';
import { leaseBrowser, type Lease } from './launch';
import { plainError } from './obstacles';
import { PageEvents } from './page-events';
import { passwordsIn } from './password-fields';
import { perform } from './perform';
import { STOPPED, Tabs } from './tabs';
import { hasFilledField, withoutPasswords } from './tree';

/** A page that is just being left cannot be read, and the next one can. */
const READ_TRIES = 5;
/** Playwright's own limits come first, since its errors tell more. */
const MARGIN_MS = 10_000;

export class BrowserSurface implements Surface {
  readonly variables: Record<string, string>;
  readonly awaited: string;
  readonly uncaught: Uncaught[];
  readonly url: URL;

  private readonly pageEvents: PageEvents;
  /** Every value that a password field has been seen with. */
  private readonly passwords = new Set<string>();

  private constructor(
    private readonly site: SurfaceSite,
    private readonly lease: Lease,
    readonly tabs: Tabs,
  ) {
    const { fixture, placeholders, context } = site.run;
    this.url = new URL(placeholders.expand(fixture.metadata.browser?.url ?? ''));
    this.variables = context.port === undefined ? {} : { PORT: String(context.port) };
    this.awaited = `listen on ${this.url.host}`;
    this.pageEvents = new PageEvents(tabs.context, this.url.origin, site.log);
    this.uncaught = this.pageEvents.uncaught;
  }

  /** `prepare` sees the profile before it has a page. */
  static async open(
    site: SurfaceSite,
    { inWindow = false, prepare }: { inWindow?: boolean; prepare?: (tabs: Tabs) => Promise<void> } = {},
  ): Promise<BrowserSurface> {
    const { run } = site;
    const lease = await leaseBrowser(inWindow, run.context);
    try {
      const tabs = new Tabs(
        await newContext(lease.browser, run),
        run.timeoutMs + MARGIN_MS,
        run.context.signal,
      );
      const surface = new BrowserSurface(site, lease, tabs);
      await prepare?.(tabs);
      await tabs.context.newPage();
      return surface;
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  isReached(): Promise<boolean> {
    return isListening(hostOf(this.url), portOf(this.url));
  }

  async show(): Promise<void> {
    await this.tabs
      .ask((page) => page.goto(this.url.href, { timeout: this.site.run.timeoutMs }))
      .catch((error: unknown) => {
        // The browser shows a page of its own for an error that has no body.
        if (messageOf(error).includes('ERR_HTTP_RESPONSE_CODE_FAILURE')) return;
        throw new Error(`cannot open ${this.url.href}: ${plainError(messageOf(error))}`, { cause: error });
      });
  }

  perform(action: Action, patienceMs: number): Promise<Outcome> {
    const { run, waiter } = this.site;
    return perform(action, patienceMs, {
      tabs: this.tabs,
      waiter,
      baseUrl: this.url.href,
      cwd: run.command.cwd,
      loadMs: run.timeoutMs,
      tree: async () => (await this.look()).page,
    });
  }

  async look(): Promise<{ page: string }> {
    for (let tries = 1; ; tries++) {
      try {
        const tree = await this.tabs.ask((page) => this.treeOf(page));
        if (tree !== STOPPED) return { page: tree === '' ? '' : `${tree.toWellFormed()}\n` };
        const { dialog } = this.tabs;
        if (dialog) return { page: `- ${dialog.type()} ${JSON.stringify(dialog.message())}\n` };
      } catch (error) {
        if (tries >= READ_TRIES || !/destroyed|navigat|closed/.test(messageOf(error)))
          throw new Error(`cannot read the page: ${plainError(messageOf(error))}`, { cause: error });
      }
    }
  }

  async picture(): Promise<Uint8Array | undefined> {
    const capture = async (page: Page) =>
      (await this.tabs.session(page)).send('Page.captureScreenshot', { optimizeForSpeed: true });
    const shot = await this.tabs.ask(capture).catch(() => STOPPED);
    return typeof shot === 'object' ? Buffer.from(shot.data, 'base64') : undefined;
  }

  isBusy(): boolean {
    return !this.tabs.dialog && this.pageEvents.isLoading;
  }

  async film(): Promise<Filming> {
    const { tabs, site } = this;
    let isOn = true;
    const follow = async (page: Page) => {
      const session = await tabs.session(page);
      session.on('Page.screencastFrame', ({ data, sessionId, metadata: { timestamp } }) => {
        const drawnMs = timestamp && performance.now() - Math.max(Date.now() - timestamp * 1000, 0);
        if (isOn && page === tabs.context.pages().at(-1))
          site.log.addFrame(Buffer.from(data, 'base64'), drawnMs);
        session.send('Page.screencastFrameAck', { sessionId }).catch(() => undefined);
      });
      await session.send('Page.startScreencast', { format: 'png' });
    };
    tabs.context.on('page', (page) => void follow(page).catch(() => undefined));
    await follow(tabs.page);
    site.log.addFrame(await this.picture());
    return { stop: () => Promise.resolve(void (isOn = false)) };
  }

  /** A server may wait for its connections to close before it ends. */
  leave(): Promise<void> {
    return this.tabs.context.close().catch(() => undefined);
  }

  close(): Promise<void> {
    return this.lease.release();
  }

  private async treeOf(page: Page): Promise<string> {
    const tree = await page.ariaSnapshot({ timeout: this.site.run.timeoutMs });
    if (!hasFilledField(tree)) return tree;
    for (const value of await passwordsIn(page)) if (value !== '') this.passwords.add(value);
    return withoutPasswords(tree, this.passwords);
  }
}
