// An extension that Pi loads beside those under test. A saved fixture holds a copy, so it needs nothing else of Retake.
import { AgentSession, type ExtensionAPI } from '@mariozechner/pi-coding-agent';
import { CALL_START, type BridgeCall, type Report, type Response } from '../reports';
import { Activity } from './activity';
import { reportUntoldErrors } from './errors';
import { messageOf, ON_TERMINAL, tell, tellError } from './tell';
import { reportUi } from './ui';

/** Pi loads its extensions anew for each session. Only the first copy acts, with the bus of the latest. */
const shared = globalThis as { retakeBus?: ExtensionAPI['events'] };

export default function bridge({ events }: ExtensionAPI): void {
  const isFirst = shared.retakeBus === undefined;
  shared.retakeBus = events;
  if (!isFirst) return;
  hideMissingTools();
  reportUntoldErrors();

  const activity = new Activity();
  const followed = new WeakSet<AgentSession>();
  const { bindExtensions } = AgentSession.prototype;
  AgentSession.prototype.bindExtensions = function (bindings) {
    const { uiContext, onError } = bindings;
    // One with no user interface is an extension's own.
    if (!uiContext) return bindExtensions.call(this, bindings);
    if (!followed.has(this)) {
      followed.add(this);
      activity.follow(this);
      reportEvents(this);
      reportPrompts(this, activity);
    }
    reportUi(uiContext);
    const report: typeof onError = (error) => {
      onError?.(error);
      if (ON_TERMINAL) tellError(error);
    };
    return activity.during(() => bindExtensions.call(this, { ...bindings, onError: report }));
  };
}

/** Whether Pi prints these lines depends on the machine, which would show in every screen. */
function hideMissingTools(): void {
  const { log } = console;
  console.log = (...args: unknown[]) => {
    if (!(typeof args[0] === 'string' && args[0].includes('Offline mode enabled, skipping download')))
      log(...args);
  };
}

function reportEvents(session: AgentSession): void {
  const subscribe = session.subscribe.bind(session);
  if (ON_TERMINAL) {
    subscribe((event) => tell(event));
    return;
  }
  // How many updates a tool gives depends on timing. So they share a line with the next event, where a mask hides them.
  session.subscribe = (print) =>
    subscribe((event) => (event.type === 'tool_execution_update' ? tell(event, '\t') : print(event)));
}

function reportPrompts(session: AgentSession, activity: Activity): void {
  const prompt = session.prompt.bind(session);
  session.prompt = (text, options = {}) =>
    activity.during(async () => {
      let owesResponse = ON_TERMINAL && options.source !== 'extension';
      const respond = (error?: string) => {
        const response: Response = {
          type: 'response',
          command: 'prompt',
          success: error === undefined,
          error,
        };
        if (owesResponse) tell(response);
        owesResponse = false;
      };
      const preflightResult = (accepted: boolean) => {
        options.preflightResult?.(accepted);
        if (accepted) respond();
      };
      try {
        if (text.startsWith(CALL_START)) {
          const value = await perform(JSON.parse(text.slice(CALL_START.length)) as BridgeCall, session);
          tell({ type: 'retake_result', value } satisfies Report);
          preflightResult(true);
        } else await prompt(text, { ...options, preflightResult });
      } catch (error) {
        respond(messageOf(error));
        throw error;
      }
    });
}

function perform(call: BridgeCall, { extensionRunner }: AgentSession): unknown {
  if (call.call === 'completions')
    return extensionRunner.getCommand(call.command)?.getArgumentCompletions?.(call.prefix);
  shared.retakeBus?.emit(call.channel, call.data);
  return undefined;
}
