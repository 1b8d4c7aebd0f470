import type { Controls } from './controls';
import type { Log } from './log';
import type { Dialog, Question } from './types';
import type { Waits } from './waits';

export function dialogFor(
  id: string,
  question: Question,
  log: Log,
  controls: Controls,
  waits: Waits,
): Dialog {
  const name = `the dialog ${JSON.stringify(question.title)}`;
  const close = async (call: string, value: string | boolean | undefined) => {
    if (!log.dialogs.has(id)) throw new Error(`${call}: it is too late, since ${name} has closed.`);
    await controls.answer(id, question, value);
    const find = () => !log.dialogs.has(id) || undefined;
    await waits.until({ call, what: `${name} to close`, find, outlastsErrors: true });
  };
  return {
    ...question,
    async answer(value) {
      const wanted = findWanted(question, value);
      if (wanted !== undefined) throw new Error(`answer: ${name} takes ${wanted}.`);
      await close('answer', value);
    },
    cancel: () => close('cancel', undefined),
  };
}

/** Undefined if the value fits. */
function findWanted({ kind, options = [] }: Question, value: unknown): string | undefined {
  if (kind === 'confirm') return typeof value === 'boolean' ? undefined : 'true or false';
  if (kind !== 'select') return typeof value === 'string' ? undefined : 'a string';
  return options.some((each) => each === value) ? undefined : `one of ${JSON.stringify(options)}`;
}
