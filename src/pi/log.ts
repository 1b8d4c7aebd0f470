import type { Session } from '../api/index';
import { OSC_START, type ExtensionError, type Report, type Response } from './reports';
import type { Happenings, Notification, PiEvent, Question, Status, Widget } from './types';

type UiRequest = { type: 'extension_ui_request'; id: string } & (
  | { method: 'notify'; message: string; notifyType?: Notification['level'] }
  | { method: 'setStatus'; statusKey: string; statusText?: string }
  | { method: 'setWidget'; widgetKey: string; widgetLines?: string[]; widgetPlacement?: Widget['placement'] }
  | ({ method: Question['kind'] } & Omit<Question, 'kind'>)
  | { method: 'setTitle' | 'set_editor_text' }
);
type Told = Report | Response | ExtensionError | UiRequest | { type: 'agent_start' | 'agent_end' };

/** The length of each list at some moment. */
export type Mark = Record<keyof Happenings, number>;

/** All that Pi has told, and the state that follows from it. */
export class Log implements Happenings {
  readonly events: PiEvent[] = [];
  readonly notifications: Notification[] = [];
  readonly statuses: Status[] = [];
  readonly widgets: Widget[] = [];
  readonly responses: Response[] = [];
  /** Those that no call has thrown yet. */
  readonly errors: ExtensionError[] = [];
  /** Those that are open, by id. */
  readonly dialogs = new Map<string, Question>();
  /** Of the calls to the bridge. */
  readonly results: unknown[] = [];
  commands: readonly string[] = [];
  /** It has been idle once. */
  started = false;
  busy = true;
  /** The agent runs, so Pi takes no new prompt. */
  running = false;

  constructor(
    private readonly session: Session,
    onTerminal: boolean,
  ) {
    if (onTerminal)
      session.onOsc((content) => {
        if (content.startsWith(OSC_START)) this.add(content.slice(OSC_START.length));
      });
    else session.onLine((line) => line.split('\t').forEach((json) => this.add(json)));
  }

  get requests(): Happenings['requests'] {
    return this.session.requests;
  }

  /** It passes over what is no event, such as a line from an extension's child. */
  add(json: string): void {
    const event = parseEvent(json);
    if (!event) return;
    if (event.type !== 'response' && !event.type.startsWith('retake_')) this.events.push(event);
    const told = event as Told;
    if (told.type === 'response') this.responses.push(told);
    else if (told.type === 'extension_error') this.errors.push(told);
    else if (told.type === 'extension_ui_request') this.addUiRequest(told);
    else if (told.type === 'retake_dialog_closed') this.dialogs.delete(told.id);
    else if (told.type === 'retake_result') this.results.push(told.value);
    else if (told.type === 'retake_busy') this.busy = true;
    else if (told.type === 'retake_idle')
      [this.started, this.busy, this.commands] = [true, false, told.commands ?? this.commands];
    else if (/^agent_(start|end)$/.test(told.type)) this.running = told.type === 'agent_start';
  }

  mark(): Mark {
    const { events, notifications, statuses, widgets, requests } = this;
    return {
      events: events.length,
      notifications: notifications.length,
      statuses: statuses.length,
      widgets: widgets.length,
      requests: requests.length,
    };
  }

  since(mark: Mark): Happenings {
    return {
      events: this.events.slice(mark.events),
      notifications: this.notifications.slice(mark.notifications),
      statuses: this.statuses.slice(mark.statuses),
      widgets: this.widgets.slice(mark.widgets),
      requests: this.requests.slice(mark.requests),
    };
  }

  private addUiRequest(request: UiRequest): void {
    switch (request.method) {
      case 'notify':
        this.notifications.push({ message: request.message, level: request.notifyType ?? 'info' });
        break;
      case 'setStatus':
        this.statuses.push({ key: request.statusKey, text: request.statusText });
        break;
      case 'setWidget': {
        const { widgetKey: key, widgetLines: lines, widgetPlacement: placement = 'aboveEditor' } = request;
        this.widgets.push({ key, lines, placement });
        break;
      }
      case 'select':
      case 'confirm':
      case 'input':
      case 'editor': {
        const { method: kind, title, message, options, placeholder, prefill } = request;
        this.dialogs.set(request.id, { kind, title, message, options, placeholder, prefill });
        break;
      }
      default:
    }
  }
}

function parseEvent(json: string): PiEvent | undefined {
  try {
    const value = JSON.parse(json) as Partial<PiEvent> | null;
    return typeof value?.type === 'string' ? (value as PiEvent) : undefined;
  } catch {
    return undefined;
  }
}
