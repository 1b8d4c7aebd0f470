import { execFileSync } from 'node:child_process';
import { withLibrary } from '../support/built-library';
import { TestProject } from '../support/project';
import { race, shown, type Row } from './measure';

const TARGET_MS = 50;

export async function importing(): Promise<Row[]> {
  const { root: cwd } = withLibrary(TestProject.create());
  const timed = (type: string, load: string) => () => {
    const script = `const start = performance.now(); ${load}; process.stdout.write(String(performance.now() - start))`;
    return Number(
      execFileSync(process.execPath, [`--input-type=${type}`, '-e', script], { cwd, encoding: 'utf8' }),
    );
  };
  const ms = await race(9, {
    'Loading the library with `import`': timed('module', "await import('retake')"),
    '… with `require`': timed('commonjs', "require('retake')"),
    '… `retake/pi` with `import`': timed('module', "await import('retake/pi')"),
  });
  return Object.entries(ms).map(([work, time]) => ({
    work,
    figure: shown(time),
    target: `${TARGET_MS} ms`,
    holds: time < TARGET_MS,
  }));
}
