import type { BrowserContext, Request } from 'playwright-core';
import type { Uncaught } from '../../model/run';
import type { FlowLog } from '../flow/log';

/** They stay open for as long as the page does. */
const ENDLESS = ['eventsource', 'websocket', 'media'];

/** The server took a request and gave no page. The browser's own cancelling is not among these. */
const UNANSWERED = /ERR_(?:EMPTY_RESPONSE|CONNECTION_RESET|CONNECTION_CLOSED|TOO_MANY_REDIRECTS)/;
const NO_ROUTE = [404, 405];

/** What the pages of a flow do by themselves: their requests, errors and console. */
export class PageEvents {
  readonly uncaught: Uncaught[] = [];
  private readonly requests = new Set<Request>();

  /** `origin` is that of the flow's own server. */
  constructor(context: BrowserContext, origin: string, log: FlowLog) {
    const nameOf = (request: Request) => `${request.method()} ${request.url().replace(`${origin}/`, '/')}`;
    const blameServer = (request: Request, outcome: string) => {
      if (request.url().startsWith(`${origin}/`))
        this.uncaught.push({ message: `${nameOf(request).replace(/\?.*/s, '')} ${outcome}` });
    };
    context.on('request', (request) => {
      if (!ENDLESS.includes(request.resourceType())) this.requests.add(request);
    });
    context.on('requestfinished', (request) => this.requests.delete(request));
    context.on('requestfailed', (request) => {
      this.requests.delete(request);
      const outcome = `failed: ${request.failure()?.errorText ?? ''}`;
      log.addLine('network', `${nameOf(request)} ${outcome}`, true);
      if (request.isNavigationRequest() && UNANSWERED.test(outcome)) blameServer(request, outcome);
    });
    context.on('response', (response) => {
      const [request, status] = [response.request(), response.status()];
      log.addLine('network', `${nameOf(request)} ${status}`, status >= 400);
      // The end of a body that the page never reads is not reported.
      if (['fetch', 'xhr'].includes(request.resourceType())) this.requests.delete(request);
      if (isServersFault(request, status)) blameServer(request, `was answered with ${status}`);
    });
    context.on('weberror', (event) => {
      const { name, message, stack } = event.error();
      const whole = [name, message].filter(Boolean).join(': ').toWellFormed();
      this.uncaught.push({ message: whole, detail: stack?.replaceAll(`${origin}/`, '/') });
      log.addLine('console', `Uncaught ${whole}`, true);
    });
    context.on('page', (page) => {
      // Nothing more is heard of the requests of a page that has been left.
      const forget = () => {
        for (const request of this.requests)
          if (!request.isNavigationRequest()) this.requests.delete(request);
      };
      page.on('close', () => this.requests.clear());
      page.on(
        'request',
        (request) => request.isNavigationRequest() && request.frame() === page.mainFrame() && forget(),
      );
    });
    if (log.isKept)
      context.on('console', (message) => log.addLine('console', message.text(), message.type() === 'error'));
  }

  get isLoading(): boolean {
    return this.requests.size > 0;
  }
}

/** An uncaught error of its own, or a link or form that leads nowhere. A missing icon or record is neither. */
function isServersFault(request: Request, status: number): boolean {
  const isDeliberate = request.isNavigationRequest() || !['GET', 'HEAD'].includes(request.method());
  return status >= 500 || (isDeliberate && NO_ROUTE.includes(status));
}
