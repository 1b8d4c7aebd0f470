import path from 'node:path';
import { listOf } from '../../base/listing';
import type { Source } from '../../base/source';
import { mapStrings } from '../../base/values';
import { findHarnessRefusal } from '../../drivers/check';
import { driverOf } from '../../drivers/drivers';
import { formatFor, readEdited, readFixture } from '../../formats/formats';
import type { Action } from '../../model/action-schema';
import { nowUnix, type ClockMode } from '../../model/clock';
import type { Fixture, StepCommand } from '../../model/fixture';
import { FORMAT, type InputFiles, type Metadata } from '../../model/schema';
import type { Size } from '../../model/terminal';
import { literalGlob } from '../../project/globs';
import { placeholdersFor, secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import { Capture } from '../../record/capture';
import { withClockOfDraft } from './clock';

export interface Command {
  args: string[];
  /** Where it was typed. */
  cwd: string;
  env: Record<string, string>;
  /** Project files that it reads but does not name. */
  files: string[];
  /** Project files that the fixture refers to and does not hold, so that each replay gets them as they are then. */
  from?: string[];
  /** Files that only the fixture holds, by their names in the scratch folder. */
  inputs?: InputFiles;
  outputs: string[];
  /** It runs behind the proxy, whatever the config says. */
  proxy?: boolean;
  clock?: ClockMode;
  masks?: Metadata['masks'];
  /** Its input may depend on its output, so a replay keeps their order. */
  paced?: boolean;
  /** It runs on a terminal. */
  terminal?: Size & { styles?: boolean };
  /** With one of these it is a flow. */
  browser?: Metadata['browser'];
  desktop?: Metadata['desktop'];
  /** Those of a flow that nobody acts in. */
  actions?: readonly Action[];
}

/** The fixture in `source`, which may be empty, with the command as a last step that has not run; or why there can be none. */
export function draftFixture(
  source: Source,
  command: Command,
  setting: Setting,
  say?: (remark: string) => void,
): Fixture | string {
  const { project, driver } = setting;
  const { from = [] } = command;
  const placeholders = placeholdersFor(project, undefined, { values: secretsOf(project), live: true });
  const env = Object.fromEntries(
    Object.entries(command.env).map(([name, value]) => [name, placeholders.restore(value)]),
  );
  const { terminal, browser, desktop, proxy, actions = [] } = command;
  const refusal = findHarnessRefusal({ terminal, browser, desktop, proxy }, setting);
  if (refusal) return refusal.message;
  let metadata: Metadata = {};
  let step: StepCommand;
  const [program = '', ...rest] = command.args;
  const usesFiles = command.files.length + from.length + command.outputs.length > 0;
  const own = driverOf(setting).nameProgram?.(program, usesFiles, driver.options);
  if (typeof own === 'string') return own;
  if (own) {
    step = { args: [own.name, ...rest.map((arg) => placeholders.redactor.hide(arg))], env };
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
    const inputs = mapStrings(command.inputs ?? {}, (text) => placeholders.restore(text));
    step = { args, env: unlessEmpty(env) };
    metadata = {
      format: FORMAT,
      files: unlessEmpty({ ...capture.files, ...inputs }),
      copied: unlessEmpty(capture.copied),
      outputs: unlessEmpty([...globs, ...ignored.map((name) => `!${literalGlob(name)}`)]),
      terminal,
      browser: browser && { ...browser, url: placeholders.restore(browser.url) },
      desktop,
      proxy,
      masks: command.masks,
      paced: command.paced,
      clock_start_unix: nowUnix(),
    };
  }
  const events = actions.map((action) => ({
    time_ms: 0,
    kind: 'action',
    data: mapStrings(action, (text) => placeholders.restore(text)),
  }));
  const draft = readEdited(
    formatFor(source).withSteps(source, { metadata, steps: [{ ...step, events }] }, project.root),
  );
  if (typeof draft === 'string') return `the fixture ${draft}.`;
  // A page of prose becomes a transcript with its first command.
  return withClockOfDraft(draft, !readFixture(source).ok, command.clock, setting, say);
}
