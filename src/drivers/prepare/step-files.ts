import type { Written } from '../../model/channels';
import { recordedShapes } from '../../model/file-shapes';
import { hasOneStep, stepAt } from '../../model/fixture';
import type { Placeholders } from '../../project/placeholders';
import type { Stopped } from '../replay';
import { collectOutputs } from './output-files';
import type { PreparedRun } from './prepare';

/** Returns what collects a step's files once it has run. To be called for each step in turn. */
export function outputCollector(prepared: PreparedRun): (index: number) => Written | Stopped {
  /** What earlier steps left, of the files that they record. */
  const earlier = new Map<string, string>();
  return (index) => {
    const step = stepAt(prepared.fixture, index);
    const written = collectOutputs({ ...prepared, fixture: step });
    if ('kind' in written || !written.shapes || hasOneStep(prepared.fixture)) return written;
    const stateOf = (name: string) => JSON.stringify([written.shapes?.get(name), written.files.get(name)]);
    // The globs of the last step also take a file that an earlier one has checked, and that is still as it was then.
    const own = recordedShapes(step);
    const isNews = ([name]: [string, unknown]) => own.has(name) || earlier.get(name) !== stateOf(name);
    const news = {
      ...written,
      files: new Map([...written.files].filter(isNews)),
      shapes: new Map([...written.shapes].filter(isNews)),
    };
    for (const name of written.shapes.keys()) earlier.set(name, stateOf(name));
    return news;
  };
}

/** A later step may have shown that something in them is a credential. */
export function hideAgain(written: Written, { redactor }: Placeholders): Written {
  return {
    ...written,
    files: new Map(Array.from(written.files, ([name, text]) => [name, redactor.hide(text)])),
  };
}
