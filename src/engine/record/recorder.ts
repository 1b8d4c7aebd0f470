import { readFixture } from '../../formats/formats';
import type { Fixture } from '../../model/fixture';
import { terminalSize } from '../../model/terminal';
import { findUnknownPeer } from '../../project/peer-fit';
import { placeholdersFor, secretsOf, secretsUsedBy, TYPED_SECRET } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import type { RecordingMode } from '../../record/user-link';
import { SHORTEST_SECRET } from '../../secrets/spellings';
import type { Job } from '../../worker/protocol';
import { builder, type Build } from '../builds';
import type { Pool } from '../pool';
import { withReplies } from '../replies/configured';
import type { ScriptedReplies } from '../replies/scripted-replies';
import type { Keyboard, Person } from './person';

export const CANCELLED = 'the recording was cancelled.';

/** Input on its way to a program, beyond which the sender waits. A program need not read what `yes` pipes to it. */
const IN_FLIGHT_BYTES = 16 * 1024;

/** Ctrl-] three times. */
const ABANDON_KEYS = '\x1d'.repeat(3);

/** Makes live runs into fixtures that are not yet saved. It builds each project once. */
export class Recorder {
  private readonly build: (setting: Setting) => Promise<Build>;
  private hideSecrets = (text: string) => text;

  constructor(
    private readonly pool: Pool,
    private readonly person: Person,
  ) {
    const onOutput = (text: string) => person.show('stderr', this.hideSecrets(text));
    this.build = builder(pool, { signal: person.signal, onOutput }, 'record');
  }

  /**
   * Runs `fixture` live, from the step at `from` on. If it has one step, `args` is the command. `given` hears the
   * requests, and outranks the config's `replies`. Returns the new run, or why there is none.
   */
  async record(
    fixture: Fixture,
    args: string[],
    setting: Setting,
    recordingMode: RecordingMode,
    from = 0,
    given?: ScriptedReplies,
  ): Promise<Fixture | string> {
    const [{ person }, { project }] = [this, setting];
    const obstacle = findUnknownPeer(fixture, project)?.message ?? missingSecret(fixture, setting);
    if (obstacle !== undefined) return obstacle;

    const placeholders = placeholdersFor(project, undefined, { values: secretsOf(project), live: true });
    this.hideSecrets = (text) => placeholders.redactor.hide(text);
    const built = await this.build(setting);
    if (!built.ok) return person.signal.aborted ? CANCELLED : placeholders.redactor.hide(built.why);

    const job = {
      kind: 'record',
      setting,
      source: fixture.source,
      args,
      from,
      recordingMode,
      built: built.file,
    } as const;
    const site = { fixture, setting, hide: this.hideSecrets, signal: person.signal };
    const show = (text: string) => person.show('stderr', text);
    const newRun = await withReplies(given, { ...site, show }, (replies) =>
      this.perform(job, fixture, replies),
    );
    return person.signal.aborted ? CANCELLED : newRun;
  }

  private async perform(
    job: Extract<Job, { kind: 'record' }>,
    fixture: Fixture,
    replies: ScriptedReplies | undefined,
  ): Promise<Fixture | string> {
    const [{ person }, { source, recordingMode }] = [this, job];
    const size = terminalSize(fixture.metadata);
    const state = {
      started: false,
      inFlight: 0,
      resume: (): void => undefined,
      disconnect: (): void => undefined,
    };
    const end = await this.pool.perform(
      { ...job, scripted: replies?.peers },
      {
        signal: replies ? AbortSignal.any([person.signal, replies.failed]) : person.signal,
        inBackground: recordingMode.fromCode,
        onPeers: (message) => replies?.hear(message),
        onHandedOver(send, tellPeers) {
          replies?.connect(tellPeers);
          const keyboard: Keyboard = {
            send(input) {
              if (input.kind !== 'resize' || recordingMode.resizes) send(input);
              if (input.kind === 'bytes') state.inFlight += input.bytes.length;
              return new Promise((resolve) =>
                state.inFlight < IN_FLIGHT_BYTES ? resolve() : (state.resume = resolve),
              );
            },
            signal(signal) {
              // When recording again, the signals are the recorded ones.
              if (state.started && !recordingMode.again) send({ kind: 'signal', signal });
              return state.started && !recordingMode.again;
            },
            terminal: size && { size, cancels: cancellingKeys(recordingMode) },
          };
          if (recordingMode.attended || !recordingMode.again) state.disconnect = person.connect(keyboard);
        },
        onNotice(notice) {
          person.observe?.(notice);
          if (notice.kind === 'started') state.started = true;
          else if (notice.kind === 'printed') person.show(notice.stream, notice.text);
          else if (notice.kind === 'say') person.say(notice.text);
          else if (notice.kind === 'hide-typing') person.hideTyping(notice.hidden && recordingMode.attended);
          else if (notice.kind === 'AUTO' || notice.kind === 'PROMPT' || notice.kind === 'STALL')
            person.alert(notice, source.path);
          else if (notice.kind === 'taken' && (state.inFlight -= notice.bytes) < IN_FLIGHT_BYTES)
            state.resume();
        },
      },
    );
    replies?.disconnect();
    state.disconnect();
    person.hideTyping(false);
    if (person.signal.aborted) return CANCELLED;
    if (replies?.failure) return replies.failure.message;
    if (!end.ok) return end.why;
    for (const warning of end.warnings ?? []) person.say(`Warning: ${warning}`);
    const newRun = readFixture(end.newRun ?? { ...source, text: '' });
    return newRun.ok ? newRun.value : `the run cannot be stored: ${newRun.problems[0].message}`;
  }
}

/** Every other key is the program's, Ctrl-\ too. When recording again, an interrupt is not one of the recorded inputs. */
function cancellingKeys({ again }: RecordingMode): (keys: string) => boolean {
  let latest = '';
  return (keys) => {
    latest = latest.slice(-ABANDON_KEYS.length) + keys;
    return latest.includes(ABANDON_KEYS) || (again && keys.includes('\x03'));
  };
}

function missingSecret(fixture: Fixture, { project }: Setting): string | undefined {
  const needed = secretsUsedBy(fixture, project).filter((name) => !name.startsWith(TYPED_SECRET));
  const given = secretsOf(project, needed);
  const name = needed.find((each) => !given.has(each));
  if (name === undefined) return undefined;
  const fault = process.env[name]
    ? `is shorter than ${SHORTEST_SECRET} characters, so it cannot be told from other text`
    : 'is not set';
  return `the secret ${name} ${fault}. Set it in the environment; if this run does not use it, any made-up value will do.`;
}
