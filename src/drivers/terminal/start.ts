import { messageOf } from '../../base/display';
import { MAX_SCROLLBACK_ROWS, MAX_STREAM_BYTES, mebibytes } from '../../base/limits';
import { warningAt } from '../../base/source';
import { showScreen } from '../../compare/shape';
import { placeInMetadata, placeOfCommand, type StepCommand } from '../../model/fixture';
import { formatOf } from '../../model/schema';
import { DEFAULT_SIZE, terminalSize } from '../../model/terminal';
import { asForegroundJob } from '../../os/job-control';
import type { Command } from '../../os/launch';
import { LONGEST_LINE_BYTES } from '../../os/line-mode';
import { Pty } from '../../os/pty';
import { loadPtyLibrary } from '../../os/pty-library';
import { describeEnding } from '../../os/supervise';
import type { Project } from '../../project/project';
import { hideWrappedSecrets } from '../../secrets/wrapped';
import { reportLeftovers } from '../endings';
import { errored, type StepRun, type Stopped } from '../replay';
import { Emulator, MAX_REPEATS } from './emulator';
import { Tty } from './tty';

export interface Use<T> {
  onOutput?(chunk: Buffer): void;
  /** A string gives the run up, and completes a sentence about the program. */
  drive(tty: Tty): Promise<T | string>;
}

/** What the library's child prints if it cannot become the program. */
const NOT_STARTED = /^(?:execvp\(3\)|chdir\(2\)) failed\.: (.*)\n$/;

const CUT_LINE = `a typed line is longer than the ${LONGEST_LINE_BYTES} bytes that a terminal collects, so the program got only its start. Give it so much input in a file, or record it on pipes.`;

/** Starts a command on the fixture's terminal, for a replay or a recording. Its whole session is gone afterwards. */
export async function onTerminal<T extends object>(
  { fixture, step, command, context, project, placeholders, work }: StepRun,
  use: Use<T>,
): Promise<T | Stopped> {
  const libraries = await loadLibraries();
  if (typeof libraries === 'string')
    return errored(placeInMetadata(fixture, ['terminal'], 'name'), libraries);
  if (context.signal.aborted) return { kind: 'cancelled' };
  const fail = (why: string) => errored(placeOfCommand(fixture, step), `the program ${why}`);
  const size = terminalSize(fixture.metadata) ?? DEFAULT_SIZE;
  const rendering = {
    styles: fixture.metadata.terminal?.styles ?? false,
    holdsValue: (text: string) => placeholders.restore(text) !== text,
  };
  const limit = new AbortController();
  const emulator = new Emulator(libraries.Terminal, size, rendering, (text) => tty.answer(text));
  const checkEmulator = () => {
    if (emulator.overflows)
      limit.abort(
        `scrolled more than the limit of ${MAX_SCROLLBACK_ROWS} rows off its terminal. Make it print less.`,
      );
    if (emulator.overcounted)
      limit.abort(
        `printed an escape sequence with a count above the limit of ${MAX_REPEATS}. Make it print a smaller one.`,
      );
  };
  const onOutput = (chunk: Buffer) => {
    checkEmulator();
    if (tty.printedBytes + chunk.length > MAX_STREAM_BYTES)
      limit.abort(
        `printed more than the limit of ${mebibytes(MAX_STREAM_BYTES)} on its terminal. Make it print less.`,
      );
    if (limit.signal.aborted) return;
    tty.printed(chunk);
    use.onOutput?.(chunk);
  };
  // Since format 2 the program is the foreground job of its terminal, not the leader of its session.
  const job = formatOf(fixture.metadata) >= 2 ? asForegroundJob(command) : command;
  let pty: Pty;
  try {
    pty = new Pty(
      libraries.spawn,
      { ...job, env: terminalEnvironment(job, step, project) },
      size,
      work,
      onOutput,
    );
  } catch (error) {
    emulator.dispose();
    return fail(
      `could not be given a terminal: ${messageOf(error)}. Check that this system has one to spare.`,
    );
  }
  const tty = new Tty(pty, emulator, AbortSignal.any([context.signal, limit.signal]));
  context.onGroup(pty.pid, true);
  try {
    const outcome = await use.drive(tty);
    checkEmulator();
    if (limit.signal.aborted) return fail(String(limit.signal.reason));
    if (tty.stopped.aborted) return { kind: 'cancelled' };
    if (tty.cutLine) context.warn?.(warningAt(placeOfCommand(fixture, step), CUT_LINE));
    const { text } = emulator.screen();
    const [, why] = (tty.exit?.code === 1 && NOT_STARTED.exec(text)) || [];
    if (why !== undefined)
      return fail(describeEnding({ ending: { kind: 'unstartable', why }, stdout: '', stderr: '' }));
    return typeof outcome === 'string'
      ? fail(
          `${outcome} ${showScreen(hideWrappedSecrets(placeholders.restore(text), placeholders.redactor))}`,
        )
      : outcome;
  } finally {
    pty.kill();
    reportLeftovers(pty.leftovers, fixture, context);
    await tty.end();
    emulator.dispose();
    context.onGroup(pty.pid, false);
  }
}

/** The terminal has a size of its own, which the usual COLUMNS would hide from the program. */
function terminalEnvironment({ env }: Command, step: StepCommand, { config }: Project): NodeJS.ProcessEnv {
  const chosen = config.env?.COLUMNS ?? step.env?.COLUMNS;
  return { TERM: 'xterm-256color', ...env, COLUMNS: chosen === undefined ? undefined : env.COLUMNS };
}

async function loadLibraries() {
  const [spawn, { Terminal }] = await Promise.all([loadPtyLibrary(), import('@xterm/headless')]);
  return typeof spawn === 'string' ? spawn : { spawn, Terminal };
}
