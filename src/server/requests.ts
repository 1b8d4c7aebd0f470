import path from 'node:path';
import { visible } from '../base/display';
import { secretsOf } from '../project/placeholders';
import { hidden } from '../secrets/shown';
import type { Actions } from './actions';
import { changesIn } from './changes';
import type { Context } from './context';
import type { Diagnostics } from './diagnostics';
import type { History } from './history';
import type { Side } from './protocol';
import type { Recordings } from './recordings';
import { reportOf } from './report';
import { recordedRunTextOf, runTextOf } from './run-texts';
import { stepRowsOf, summaryOf } from './steps';
import { optionsFor, readTypedLine } from './typed-line';

interface Parts {
  actions: Actions;
  recordings: Recordings;
  history: History;
  diagnostics: Diagnostics;
  sendStates: () => void;
}

/** Answers the extension's own requests. */
export function answerRequests(
  { channel, workspace, results }: Context,
  { actions, recordings, history, diagnostics, sendStates }: Parts,
): void {
  channel.answer('retake/refresh', () => {
    workspace.refresh();
    return null;
  });
  channel.answer('retake/summaries', ({ paths }) => paths.map((file) => summaryOf(file, workspace.projects)));
  channel.answer('retake/steps', ({ path: file }) => stepRowsOf(file, workspace.projects));
  channel.answer('retake/run', async ({ runId, paths, played }, signal) => {
    await actions.run(paths, signal, (event) => channel.tell('retake/runEvent', { runId, event }), played);
    sendStates();
    return null;
  });
  channel.answer('retake/changes', () => changesIn(results.current(), diagnostics.errors()));
  channel.answer('retake/bless', (choice, signal) => actions.bless(choice, signal));
  channel.answer('retake/undo', ({ change }) => history.undo(change));
  channel.answer('retake/history', () => history.entries());

  channel.listen('retake/keys', ({ terminalId, keys }) => recordings.personAt(terminalId)?.press(keys));
  channel.listen('retake/resize', ({ terminalId, size }) => recordings.personAt(terminalId)?.resize(size));
  channel.listen('retake/secret', ({ terminalId, value }) =>
    recordings.personAt(terminalId)?.giveSecret(value),
  );
  channel.listen('retake/fitted', ({ terminalId, size }) =>
    recordings.personAt(terminalId)?.noteFitted(size),
  );
  channel.answer('retake/lineOptions', ({ purpose }) => optionsFor(purpose));
  channel.answer('retake/commandFault', ({ commandLine: line, purpose = 'new' }) => {
    const typed = readTypedLine(line, purpose);
    return typeof typed === 'string' ? typed : null;
  });
  channel.answer(
    'retake/targetFault',
    ({ target, purpose }) => recordings.findTargetFault(target, purpose) ?? null,
  );
  channel.answer('retake/suggestFile', (params) => recordings.suggestFile(params));
  channel.answer('retake/record', (params, signal) => recordings.record(params, signal));
  channel.answer('retake/planAgain', ({ paths }) => recordings.plan(paths));
  channel.answer('retake/recordAgain', (params, signal) => recordings.recordAgain(params, signal));

  channel.answer('retake/configFault', ({ path: file }) => {
    const projects = workspace.freshProjects();
    const read = (file === undefined ? workspace.discovery.configs : [file]).map((each) =>
      projects.projectOf(path.dirname(each)),
    );
    const [fault] = read.flatMap((project) => (project.ok ? [] : project.problems));
    return fault ? { text: visible(fault.message), place: { path: fault.path, range: fault.range } } : null;
  });
  channel.answer('retake/report', ({ path: file }) => {
    const result = results.get(file)?.current;
    return result ? reportOf(result) : null;
  });
  channel.answer('retake/transcript', ({ path: file, side }) => {
    const text = runText(file, side);
    const project = workspace.projects.projectOf(path.dirname(file));
    return text !== null && project.ok ? hidden(text, secretsOf(project.value)) : text;
  });

  function runText(file: string, side: Side): string | null {
    if (side === 'old' || side === 'new') return history.runText(file, side);
    if (side === 'recorded') return recordedRunTextOf(workspace.projects.read(file));
    const result = results.get(file)?.current;
    return result ? runTextOf(result, side, workspace.projects) : null;
  }
}
