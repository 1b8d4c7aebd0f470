import path from 'node:path';
import { visible } from '../base/display';
import { restoreUnedited, splitVariables } from '../base/shell-words';
import { withPool, type Pool } from '../engine/pool';
import {
  describeUpstreams,
  ONE_COMMAND,
  planAgain,
  recordAgain,
  shownCommands,
  takesCommand,
  type Plan,
} from '../engine/record/again';
import { appendStep } from '../engine/record/append';
import { draftFixture } from '../engine/record/draft';
import { withFreePort } from '../engine/record/free-port';
import { takeVariables, withGivenValues } from '../engine/record/given-secrets';
import { requestOf, type AgainFlags } from '../engine/record/options';
import { findTargetFault, recordNew, type NewRecording } from '../engine/record/record';
import { echoOf } from '../engine/record/shown-command';
import { verifyRecording } from '../engine/record/verify';
import { fixtureWriter, rewriteTo, type Buffers, type Rewrite } from '../engine/write';
import { formatFor } from '../formats/formats';
import { firstStep, placeOfCommand, stepAt, type Fixture } from '../model/fixture';
import { terminalSize, usableSize } from '../model/terminal';
import { statOf } from '../os/disk';
import { nameFixture } from '../record/naming';
import type { Context } from './context';
import type { History } from './history';
import type { AgainSummary, Answer, LiveCommand, Params, Purpose, Refusal, TerminalEvent } from './protocol';
import { TerminalPerson } from './terminal-person';
import { readTypedLine, type TypedLine } from './typed-line';

interface Saved {
  fixture: Fixture;
  /** Its id in the history. */
  change: string | undefined;
}

/** Recordings, each in one of the editor's terminals. */
export class Recordings {
  private readonly people = new Map<number, TerminalPerson>();

  constructor(
    private readonly context: Context,
    private readonly buffers: Buffers,
    private readonly history: History,
  ) {}

  personAt(terminalId: number): TerminalPerson | undefined {
    return this.people.get(terminalId);
  }

  /** Named after the command as it will be stored, which is how `retake record` names one. */
  suggestFile({ commandLine, purpose = 'new', cwd, folder }: Params<'retake/suggestFile'>): string | null {
    const typed = readTypedLine(commandLine, purpose);
    const unnamed = path.join(folder, 'new.json');
    const found = this.context.workspace.freshProjects().settingOf(unnamed);
    if (typeof typed === 'string' || !found.ok) return null;
    const { command, setting } = takeVariables(
      { ...requestOf(typed.flags), args: typed.args, cwd },
      found.value,
    );
    const draft = draftFixture({ path: unnamed, text: '', bom: false }, withFreePort(command), setting);
    return typeof draft === 'string' ? null : nameFixture(folder, firstStep(draft).args);
  }

  findTargetFault(target: string, purpose?: Purpose): string | undefined {
    const isFile = statOf(target)?.isFile() === true;
    if (purpose === 'step')
      return this.context.workspace.isFixture(target) || (isFile && formatFor({ path: target }).transcripts)
        ? undefined
        : 'it is neither a fixture nor a cram or Markdown file. Open one, or use "Retake: Record Session".';
    return isFile
      ? 'it exists already. Choose another name, or use "Record again" or "Add a Step" on that fixture.'
      : findTargetFault(target, { nameOf: (file) => this.nameOf(file) || '.' });
  }

  async record(params: Params<'retake/record'>, closed: AbortSignal): Promise<Answer<'retake/record'>> {
    const { workspace, channel } = this.context;
    const { history, buffers } = this;
    const { terminalId, commandLine, purpose = 'new', cwd, size } = params;
    const typed = readTypedLine(commandLine, purpose);
    if (typeof typed === 'string') return { refusal: typed };
    const { flags, args } = typed;
    return this.inTerminal(terminalId, closed, 1, async (person, pool) => {
      const folder = params.target.endsWith(path.sep) ? params.target : path.dirname(params.target);
      // A suggested name is made anew after the run, which may show that a word of it is a credential.
      const isSuggested = purpose !== 'step' && params.target === this.suggestFile({ ...params, folder });
      const request = {
        ...requestOf(flags, flags.followPanel ? usableSize(size?.cols, size?.rows) : undefined),
        target: isSuggested ? folder + path.sep : params.target,
        args,
        cwd,
        allowEmpty: flags.allowEmpty ?? ('ask' as const),
      };
      if (request.terminal && request.fixedSize) await person.fit(request.terminal);
      const found = workspace
        .freshProjects()
        .settingOf(isSuggested || folder === params.target ? path.join(folder, 'new.json') : params.target);
      const shown = found.ok && takeVariables(request, found.value);
      if (shown) person.say(echoOf(shown.command.args, shown.setting.project));
      const saved = await (purpose === 'step'
        ? this.saveStep(request, pool, person)
        : this.saveNew(request, pool, person));
      if (typeof saved === 'string') {
        person.say(`Not recorded: ${saved}`);
        return person.signal.aborted ? {} : { refusal: visible(saved) };
      }
      const { fixture, change } = saved;
      const step =
        purpose === 'step'
          ? { number: fixture.steps.length, range: placeOfCommand(stepAt(fixture, -1)).range }
          : undefined;
      const event = { kind: 'saved', path: fixture.source.path, change, step } as const;
      channel.tell('retake/terminal', { terminalId, event });
      const addMasks = (rewrite: Rewrite) =>
        history.inTurn(async () => {
          const outcome = await fixtureWriter(buffers)(rewrite);
          if (outcome.kind === 'written') history.noteRewrites([rewrite], 'record', change);
          return outcome;
        });
      const { verify = false } = flags;
      if (verify || !request.unattended)
        await verifyRecording(fixture, verify, workspace.freshProjects(), pool, person, addMasks);
      return {};
    });
  }

  plan(paths: readonly string[]): Answer<'retake/planAgain'> {
    const { plans, refused } = this.plansFor(paths);
    const commands = plans.map((plan) => ({
      path: plan.fixture.source.path,
      shown: shownCommands(plan).join('\n'),
      ...(!takesCommand(plan) && { isFixed: true }),
    }));
    return { commands, upstreams: visible(describeUpstreams(plans)), refused };
  }

  recordAgain(
    { terminalId, commands }: Params<'retake/recordAgain'>,
    closed: AbortSignal,
  ): Promise<AgainSummary> {
    const { workspace, results } = this.context;
    const { history, buffers } = this;
    workspace.beginAction();
    const { plans, refused } = this.plansFor(commands.map((command) => command.path));
    const summary: AgainSummary = { replaced: [], offline: [], unchanged: [], refused };
    const flags: AgainFlags = {};
    const edited = plans.flatMap((plan) => {
      const { path: file } = plan.fixture.source;
      const line = agreedLine(
        plan,
        commands.find((command) => command.path === file),
      );
      if (typeof line === 'string') refused.push({ path: file, reason: line });
      else Object.assign(flags, line.flags);
      return typeof line === 'string'
        ? []
        : [{ ...plan, args: line.args, clock: line.flags.clock, proxy: line.flags.proxy }];
    });
    return this.inTerminal(terminalId, closed, flags.jobs ?? 1, async (person, pool) => {
      const agreed = await withGivenValues(edited, person);
      const sizes = agreed.flatMap(({ fixture }) => terminalSize(fixture.metadata) ?? []);
      const most = (extent: 'cols' | 'rows') => Math.max(...sizes.map((size) => size[extent]));
      if (sizes.length > 0) await person.fit({ cols: most('cols'), rows: most('rows') });
      // After a cancel the command may hold a secret that was never given, and so cannot be hidden.
      for (const plan of person.signal.aborted ? [] : agreed)
        person.say(
          takesCommand(plan)
            ? echoOf(plan.args, plan.setting.project)
            : `Running the steps of ${person.nameOf(plan.fixture.source.path)}`,
        );
      await recordAgain(agreed, workspace.freshProjects(), pool, person, {
        allowFailure: flags.allowFailure ?? false,
        buffers,
        onRenewal(file, renewal) {
          const name = person.nameOf(file);
          if (renewal.kind === 'refused') {
            person.say(`Left ${name} as it was: ${renewal.reason}`);
            if (!person.signal.aborted) refused.push({ path: file, reason: visible(renewal.reason) });
          } else if (renewal.kind === 'unchanged') {
            person.say(`Left ${name} alone: only timing or masked text differs.`);
            summary.unchanged.push(file);
          } else {
            person.say(`Recorded ${name} again.`);
            summary.replaced.push(file);
            results.retire(file);
            summary.change = history.noteRewrites([renewal.rewrite], 'again', summary.change);
          }
        },
      });
      const harnessed = new Set(
        agreed
          .filter(({ setting }) => !setting.driver.can.runsProgram)
          .map(({ fixture }) => fixture.source.path),
      );
      return { ...summary, offline: summary.replaced.filter((file) => harnessed.has(file)) };
    });
  }

  private async saveNew(request: NewRecording, pool: Pool, person: TerminalPerson): Promise<Saved | string> {
    const { workspace } = this.context;
    const before = workspace.freshProjects().accompany({ path: request.target, text: '', bom: false });
    const fixture = await recordNew(request, () => workspace.freshProjects(), pool, person);
    if (typeof fixture === 'string') return fixture;
    const { source } = fixture;
    const others = before.ok ? rewriteTo(before.value, source).others : undefined;
    return {
      fixture,
      change: this.history.note('record', [{ path: source.path, after: source.text, others }]),
    };
  }

  private async saveStep(request: NewRecording, pool: Pool, person: TerminalPerson): Promise<Saved | string> {
    const projects = this.context.workspace.freshProjects();
    const appended = await appendStep(request, projects, pool, person, this.buffers);
    if (typeof appended === 'string') return appended;
    return { fixture: appended.fixture, change: this.history.noteRewrites([appended.rewrite], 'step') };
  }

  private plansFor(paths: readonly string[]): { plans: Plan[]; refused: Refusal[] } {
    const projects = this.context.workspace.freshProjects();
    const planned = paths.map((file) => ({ file, plan: planAgain(file, projects) }));
    return {
      plans: planned.flatMap(({ plan }) => (plan.ok ? [plan.value] : [])),
      refused: planned.flatMap(({ file, plan }) =>
        plan.ok ? [] : [{ path: file, reason: visible(plan.problems[0].message) }],
      ),
    };
  }

  private nameOf(file: string): string {
    const folder = this.context.workspace.folderOf(file);
    return folder === undefined ? file : path.relative(folder, file);
  }

  /** With workers of its own, since a recording can take as long as its person likes. */
  private async inTerminal<T>(
    terminalId: number,
    closed: AbortSignal,
    jobs: number,
    use: (person: TerminalPerson, pool: Pool) => Promise<T>,
  ): Promise<T> {
    const { workspace, channel } = this.context;
    workspace.beginAction();
    const emit = (event: TerminalEvent) => channel.tell('retake/terminal', { terminalId, event });
    const person = new TerminalPerson(emit, (file) => this.nameOf(file), closed);
    this.people.set(terminalId, person);
    return withPool(jobs, (pool) => use(person, pool).finally(() => this.people.delete(terminalId)));
  }
}

/** Only the command that the user saw, or made of it, is run. */
function agreedLine(plan: Plan, command: LiveCommand | undefined): TypedLine | string {
  const { args, setting } = plan;
  if (command?.shown !== shownCommands(plan).join('\n'))
    return 'its command changed after it was shown. Record it again.';
  if (command.edited === undefined || command.edited === command.shown) {
    const typed = readTypedLine(`${command.options ?? ''} program`, 'again');
    return typeof typed === 'string' ? typed : { flags: typed.flags, args };
  }
  if (!takesCommand(plan)) return ONE_COMMAND;
  const typed = readTypedLine(command.edited, 'again');
  if (typeof typed === 'string') return typed;
  if (setting.driver.can.ownsProgram && splitVariables(typed.args).args.length < typed.args.length)
    return `under a ${setting.driver.name} the command takes no variables. Set them under "env" in the fixture.`;
  return { flags: typed.flags, args: restoreUnedited(typed.args, command.shown, args) };
}
