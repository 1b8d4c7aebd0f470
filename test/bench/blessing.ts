import { TestProject } from '../support/project';
import { seq, seqFixture } from './inputs';
import { after, race, retake, shown, times, type Row } from './measure';

export async function bulk(): Promise<Row[]> {
  const project = TestProject.create();
  const outdated = Array.from(
    { length: 1000 },
    (_, index) => [`${index}.session.json`, seqFixture(9, seq(9).replace('5', 'five'))] as const,
  );
  const reset = () => project.write(Object.fromEntries(outdated));
  const ms = await race(3, {
    run: after(reset, retake(project.root, ['run'], /1000 changed/, 1)),
    bless: after(reset, retake(project.root, ['bless'], /1000 blessed/)),
  });
  const extra = ms.bless - ms.run;
  return [
    {
      work: 'Blessing 1,000 results',
      figure: `${shown(extra)} beyond ${shown(ms.run)} of replays`,
      target: '1 s',
      holds: extra < 1000,
    },
  ];
}

export async function large(): Promise<Row[]> {
  const blessing = (lines: number) => {
    const [project, text] = [
      TestProject.create(),
      seqFixture(lines, seq(lines).replace(/00\n/g, '00 old\n')),
    ];
    return after(
      () => project.write({ 'a.session.json': text }),
      retake(project.root, ['bless'], /1 blessed/),
    );
  };
  const ms = await race(3, { small: blessing(100_000), tenfold: blessing(1_000_000) });
  return [
    {
      work: 'Verdict and bless: 100,000 lines, 1,000 changed',
      figure: shown(ms.small),
      target: '2 s',
      holds: ms.small < 2000,
    },
    {
      work: '… ten times that',
      figure: `${shown(ms.tenfold)}, ${times(ms.tenfold / ms.small)} the time`,
      target: 'near 10×',
      holds: ms.tenfold < 13 * ms.small,
    },
  ];
}
