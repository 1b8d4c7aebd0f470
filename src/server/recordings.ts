import path from 'node:path';
import { Pool } from '../engine/pool';
import { describeUpstreams, planAgain, recordAgain } from '../engine/record/again';
import type { Plan } from '../engine/record/again';
import { draftFixture } from '../engine/record/draft';
import { nameFixture } from '../engine/record/naming';
import { recordNew } from '../engine/record/record';
import { shownCommand } from '../engine/record/shown-command';
import { verifyRecording } from '../engine/record/verify';
import type { Buffers, Rewrite } from '../engine/write';
import { hideCredentials } from '../session/credentials';
import { visible } from '../session/display';
import { splitCommandLine } from '../session/shell-words';
import { DEFAULT_SIZE, terminalSize, usableSize } from '../session/terminal';
import type { History } from './history';
import type { AgainSummary, Refusal, Requests, TerminalEvent, TerminalSize } from './protocol';
import type { Results } from './results';
import { TerminalPerson } from './terminal-person';
import type { Workspace } from './workspace';

type Params<Method extends keyof Requests> = Requests[Method]['params'];
type Answer<Method extends keyof Requests> = Requests[Method]['answer'];

interface Parts {
  workspace: Workspace;
  results: Results;
  buffers: Buffers;
  history: History;
  workerScript: string;
  emit(terminalId: number, event: TerminalEvent): void;
}

/** Recordings, each in one of the editor's terminals. */
export class Recordings {
  private readonly people = new Map<number, TerminalPerson>();

  constructor(private readonly parts: Parts) {}

  press(terminalId: number, keys: string): void {
    this.people.get(terminalId)?.press(keys);
  }

  resize(terminalId: number, { cols, rows }: TerminalSize): void {
    const size = usableSize(cols, rows);
    if (size) this.people.get(terminalId)?.resize(size);
  }

  /** Named after the command as it will be stored, which is how `retake record` names one. */
  suggestFile({ commandLine: line, cwd, folder }: Params<'retake/suggestFile'>): string | null {
    const args = splitCommandLine(line);
    const unnamed = path.join(folder, 'new.json');
    const setting = this.parts.workspace.freshProjects().settingOf(unnamed);
    if (typeof args === 'string' || !setting.ok) return null;
    const draft = draftFixture(unnamed, { args, cwd, env: {}, files: [], outputs: [] }, setting.value);
    return typeof draft === 'string' ? null : nameFixture(folder, draft.metadata.args.map(hideCredentials));
  }

  async record(
    { terminalId, commandLine: line, cwd, target, terminal }: Params<'retake/record'>,
    closed: AbortSignal,
  ): Promise<Answer<'retake/record'>> {
    const { workspace, history } = this.parts;
    const args = splitCommandLine(line);
    if (typeof args === 'string') return { refusal: args };
    return this.inTerminal(terminalId, closed, async (person, pool) => {
      const project = workspace
        .freshProjects()
        .projectOf(target.endsWith(path.sep) ? target : path.dirname(target));
      if (project.ok) person.say(`$ ${shownCommand(args, project.value)}`);
      const request = {
        target,
        args,
        cwd,
        env: {},
        files: [],
        outputs: [],
        unattended: false,
        terminal: terminal && (usableSize(terminal.cols, terminal.rows) ?? DEFAULT_SIZE),
        allowEmpty: 'ask' as const,
      };
      const saved = await recordNew(request, () => workspace.freshProjects(), pool, person);
      if (!saved.ok) {
        person.say(`Not recorded: ${saved.why}`);
        return person.signal.aborted ? {} : { refusal: visible(saved.why) };
      }
      const file = saved.fixture.source.path;
      history.note('record', [{ path: file, after: saved.fixture.source.text }]);
      this.parts.emit(terminalId, { kind: 'saved', path: file });
      await verifyRecording(saved.fixture, false, workspace.freshProjects(), pool, person);
      return {};
    });
  }

  plan(paths: readonly string[]): Answer<'retake/planAgain'> {
    const { plans, refused } = this.plansFor(paths);
    const commands = plans.map(({ fixture, args, setting }) => ({
      path: fixture.source.path,
      shown: shownCommand(args, setting.project),
    }));
    return { commands, upstreams: visible(describeUpstreams(plans)), refused };
  }

  recordAgain(
    { terminalId, commands, size }: Params<'retake/recordAgain'>,
    closed: AbortSignal,
  ): Promise<AgainSummary> {
    const { workspace, results, buffers, history } = this.parts;
    return this.inTerminal(terminalId, closed, async (person, pool) => {
      const { plans, refused } = this.plansFor(commands.map((command) => command.path));
      const summary: AgainSummary = { replaced: [], offline: [], unchanged: [], refused };
      const rewrites: Rewrite[] = [];
      const agreed = plans.flatMap((plan) => {
        const { path: file } = plan.fixture.source;
        const args = agreedArgs(
          plan,
          commands.find((command) => command.path === file),
        );
        if (typeof args === 'string') refused.push({ path: file, reason: args });
        return typeof args === 'string' ? [] : [{ ...plan, args }];
      });
      for (const { args, setting } of agreed) person.say(`$ ${shownCommand(args, setting.project)}`);
      const cramped = agreed
        .map(({ fixture }) => terminalSize(fixture.metadata))
        .find((needed) => needed && size && (needed.cols > size.cols || needed.rows > size.rows));
      if (cramped)
        person.say(
          `It runs at ${cramped.cols}×${cramped.rows}, and may look wrong in this smaller terminal.`,
        );
      await recordAgain(agreed, workspace.freshProjects(), pool, person, {
        allowFailure: false,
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
            rewrites.push(renewal.rewrite);
          }
        },
      });
      history.noteRewrites(rewrites, 'again');
      const harnessed = new Set(
        agreed
          .filter(({ setting }) => setting.runner.kind !== 'process')
          .map(({ fixture }) => fixture.source.path),
      );
      return { ...summary, offline: summary.replaced.filter((file) => harnessed.has(file)) };
    });
  }

  private plansFor(paths: readonly string[]): { plans: Plan[]; refused: Refusal[] } {
    const projects = this.parts.workspace.freshProjects();
    const planned = paths.map((file) => ({ file, plan: planAgain(file, projects) }));
    return {
      plans: planned.flatMap(({ plan }) => (plan.ok ? [plan.value] : [])),
      refused: planned.flatMap(({ file, plan }) =>
        plan.ok ? [] : [{ path: file, reason: visible(plan.problems[0].message) }],
      ),
    };
  }

  /** With a worker of its own, since a recording can take as long as its person likes. */
  private async inTerminal<T>(
    terminalId: number,
    closed: AbortSignal,
    use: (person: TerminalPerson, pool: Pool) => Promise<T>,
  ): Promise<T> {
    const { workspace, workerScript } = this.parts;
    workspace.beginAction();
    const nameOf = (file: string) => path.relative(workspace.folderOf(file) ?? '', file);
    const person = new TerminalPerson((event) => this.parts.emit(terminalId, event), nameOf, closed);
    const pool = new Pool(workerScript, 1);
    this.people.set(terminalId, person);
    try {
      return await use(person, pool);
    } finally {
      this.people.delete(terminalId);
      await pool.close();
    }
  }
}

/** Only the command that the user saw, or made of it, is run. */
function agreedArgs(
  { args, setting }: Plan,
  command: Params<'retake/recordAgain'>['commands'][number] | undefined,
): string[] | string {
  if (command?.shown !== shownCommand(args, setting.project))
    return 'its command changed after it was shown. Record it again.';
  return command.edited === undefined || command.edited === command.shown
    ? args
    : splitCommandLine(command.edited);
}
