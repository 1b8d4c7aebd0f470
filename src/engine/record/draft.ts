import path from 'node:path';
import { listOf } from '../../base/listing';
import { fixtureFrom } from '../../formats/formats';
import type { Fixture, StepCommand } from '../../model/fixture';
import { FORMAT } from '../../model/schema';
import type { Metadata } from '../../model/schema';
import type { Size } from '../../model/terminal';
import { NO_TERMINAL_IN_HARNESS } from '../../project/check';
import { literalGlob } from '../../project/globs';
import { placeholdersFor, secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import { Capture } from '../../record/capture';

export interface Command {
  args: string[];
  /** Where it was typed. */
  cwd: string;
  env: Record<string, string>;
  /** Project files that it reads but does not name. */
  files: string[];
  /** Project files that the fixture refers to and does not hold, so that each replay gets them as they are then. */
  from?: string[];
  outputs: string[];
  /** It runs on a terminal. */
  terminal?: Size & { styles?: boolean };
}

/** A fixture of the command that has no events yet; or why there can be none. */
export function draftFixture(
  file: string,
  command: Command,
  { project, runner }: Setting,
  say?: (remark: string) => void,
): Fixture | string {
  const { from = [] } = command;
  const placeholders = placeholdersFor(project, undefined, { values: secretsOf(project), live: true });
  const env = Object.fromEntries(
    Object.entries(command.env).map(([name, value]) => [name, placeholders.restore(value)]),
  );
  if (command.terminal && runner.kind !== 'process') return NO_TERMINAL_IN_HARNESS;
  let metadata: Metadata = {};
  let step: StepCommand;
  if (runner.kind === 'go') {
    const [given = '', ...args] = command.args;
    const program = path.basename(runner.harness.folder);
    if (path.parse(given).name !== program)
      return `the Go harness of this folder replays only "${program}". Record that, or choose another folder.`;
    if (command.files.length + from.length + command.outputs.length > 0)
      return 'a Go harness knows no input or output files. Leave out --file, --from and --output.';
    step = { args: [program, ...args.map((arg) => placeholders.redactor.hide(arg))], env };
  } else {
    const capture = new Capture(project, command.cwd, placeholders);
    const faults = from.map((each) => capture.refer(each));
    const args = capture.command(command.args);
    const fault = [...faults, ...command.files.map((each) => capture.add(each))].find(
      (why) => why !== undefined,
    );
    if (fault !== undefined) return fault;
    for (const remark of capture.remarks) say?.(remark);
    const globs = command.outputs.map((glob) => placeholders.redactor.hide(glob));
    const ignored = globs.length === 0 ? [] : capture.ignoredNames().filter((name) => !globs.includes(name));
    if (ignored.length > 0) say?.(`The outputs leave out inputs that git ignores: ${listOf(ignored)}.`);
    if (capture.pythonPath) {
      const given = env.PYTHONPATH ?? project.config.env?.PYTHONPATH;
      env.PYTHONPATH = capture.pythonPath + (given ? path.delimiter + given : '');
    }
    const unlessEmpty = <T extends object>(value: T) => (Object.keys(value).length > 0 ? value : undefined);
    step = { args, env: unlessEmpty(env) };
    metadata = {
      format: FORMAT,
      files: unlessEmpty(capture.files),
      copied: unlessEmpty(capture.copied),
      outputs: unlessEmpty([...globs, ...ignored.map((name) => `!${literalGlob(name)}`)]),
      terminal: command.terminal,
      clock_start_unix: Math.floor(Date.now() / 1000),
    };
  }
  const draft = fixtureFrom(file, { metadata, steps: [{ ...step, events: [] }] });
  return draft.ok ? draft.value : draft.problems[0].message;
}
