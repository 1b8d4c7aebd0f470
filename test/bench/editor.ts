import { runInExtensionHost } from '../editor/host';
import { TestProject } from '../support/project';
import { fixturesOf } from './inputs';
import { command, median, race, shown, type Row } from './measure';

export interface EditorFigures {
  treeMs: number;
  blockedMs: number;
  replayMs: number;
}

async function inFreshEditor(): Promise<EditorFigures> {
  // The suite moves the fixtures in, or the extension would start before the clock.
  const workspace = TestProject.create({ 'fixtures.txt': fixturesOf(10_000).root });
  await runInExtensionHost({ suite: require.resolve('./editor.suite'), folders: [workspace.root] });
  return JSON.parse(workspace.read('figures.txt')) as EditorFigures;
}

export async function editor(): Promise<Row[]> {
  const rounds: EditorFigures[] = [];
  while (rounds.length < 3) rounds.push(await inFreshEditor());
  const typical = (name: keyof EditorFigures) => median(rounds.map((figures) => figures[name]));
  const [treeMs, blockedMs, replayMs] = [typical('treeMs'), typical('blockedMs'), typical('replayMs')];
  const { seq } = await race(21, { seq: command(process.cwd(), ['seq', '1']) });
  return [
    { work: 'Editor: tree of 10,000 fixtures', figure: shown(treeMs), target: '1 s', holds: treeMs < 1000 },
    {
      work: '… longest block of the extension host',
      figure: shown(blockedMs),
      target: '50 ms',
      holds: blockedMs < 50,
    },
    {
      work: '… one fixture, from run request to result',
      figure: `${shown(replayMs - seq)} more than the program`,
      target: '50 ms',
      holds: replayMs - seq < 50,
    },
  ];
}
