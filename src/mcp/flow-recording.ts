import type { Flow, FlowAction, FlowView } from '../api/index';
import type { Recording } from './recording';
import { indented, startOf } from './text';

export function flowRecording(flow: Flow): Recording {
  let latest: FlowView | undefined;
  return {
    async act(action) {
      latest = undefined;
      const stray = (['text', 'signal', 'cols', 'rows'] as const).find((key) => key in action);
      if (stray)
        throw new Error(`"${stray}" is only for pipes and a terminal. Remove it, and name a target.`);
      latest = await flow.act(action as FlowAction);
    },
    async show({ screenshot: wanted, again }) {
      const { page, screenshot } = (again ? undefined : latest) ?? (await flow.look());
      if (page === undefined) return ['The desktop:', screenshot];
      return [
        page === '' ? 'The page is blank.' : `The page:\n${indented(startOf(page))}`,
        wanted && (screenshot ?? 'There is no picture just now. If a dialog is open, answer it first.'),
      ];
    },
    save: (file, options) => flow.save(file, options),
    close: () => flow.close(),
  };
}
